package sessionfs

import (
	"testing"
	"time"

	"fleettop/internal/rawfile"
)

// TrustStampsAtOnce lets a test reach the path that older files take, where a stamp alone decides.
func TrustStampsAtOnce(t *testing.T) {
	before := rawfile.SettleTime
	rawfile.SettleTime = -time.Hour
	t.Cleanup(func() { rawfile.SettleTime = before })
}

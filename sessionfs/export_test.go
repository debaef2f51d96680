package sessionfs

import (
	"testing"
	"time"
)

// TrustStampsAtOnce lets a test reach the path that older files take, where a stamp alone decides.
func TrustStampsAtOnce(t *testing.T) {
	before := settleTime
	settleTime = -time.Hour
	t.Cleanup(func() { settleTime = before })
}

package link

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"time"

	"fleettop/internal/detach"
)

const (
	readyForUpload = "fleettop awaits its binary"
	uploaded       = "fleettop has its binary"
	longestUpload  = 10 * time.Minute
)

// UploadPlace is where Upload puts the binary, for a person.
const UploadPlace = "~/" + uploadPath

// uploadScript puts the binary in its place only if all of it has come, and it runs there.
func uploadScript(size int) string {
	const format = `d=$HOME/%s; t=$d/.upload-$$; mkdir -p "$d" || exit; echo; echo %s; ` +
		`cat >"$t" && test $(wc -c <"$t") = %d && chmod 700 "$t" && "$t" serve --protocol </dev/null && ` +
		`mv -f "$t" "$HOME/%s" && echo %s; rm -f "$t"`
	return fmt.Sprintf(format, path.Dir(uploadPath), readyForUpload, size, uploadPath, uploaded)
}

// Upload sends the host this binary, and then connects.
func (h *Host) Upload(ctx context.Context) error {
	self, err := detach.Self()
	if err != nil {
		return err
	}
	binary, err := os.ReadFile(self)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, longestUpload, errors.New("it took too long"))
	defer cancel()
	s, err := startSSH(h.config, uploadScript(len(binary)), "Compression=yes")
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, s.close)()
	if _, err = s.awaitLine(ctx, readyForUpload); err == nil {
		_, err = s.in.Write(binary)
		s.in.Close()
	}
	if err == nil {
		_, err = s.awaitLine(ctx, uploaded)
	}
	if err != nil {
		return fmt.Errorf("the upload failed: %w", s.explain(h.config.Name, err))
	}
	s.close()
	return h.Reconnect(ctx)
}

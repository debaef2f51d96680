package claude

import (
	"os"
	"slices"
	"testing"

	"fleettop/internal/dev/fixture"
	"fleettop/internal/rawfile"
	"fleettop/sessionfs/digest"
)

func TestTheLoaderLeavesTheStoresDigestAlone(t *testing.T) {
	session := fixture.NewSession(t, t.TempDir(), "s1")
	read := func(known *digest.File, check Check) *digest.File {
		return ReadFile(rawfile.Anywhere, session.Path, digest.File{Kind: digest.MainFile}, known, check)
	}
	row := func(output string) {
		session.Record("assistant", `"message":{"id":"msg_written_in_two_rows","usage":{"output_tokens":`+output+`}}`)
	}
	session.Say("One.").Say("Two.")
	known := read(nil, Thorough)
	session.Say("Three.")
	known = read(known, Tailing)
	row("1")
	firstRow := read(nil, Thorough).Stamp.Size
	row("500")
	stores := read(known, Tailing)

	// A loader that opened the file before the second row was written, and ends after the store.
	if err := os.Truncate(session.Path, firstRow); err != nil {
		t.Fatal(err)
	}
	read(known, Thorough)
	if got := outputsOf(stores); !slices.Equal(got, []uint32{100, 100, 100, 500}) {
		t.Errorf("got %v", got)
	}
}

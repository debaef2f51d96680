package sessionfs

import (
	"os"
	"slices"
	"testing"

	"fleettop/internal/fixture"
)

func TestTheLoaderLeavesTheStoresDigestAlone(t *testing.T) {
	session := fixture.NewSession(t, t.TempDir(), "s1")
	read := func(known *File, check care) *File {
		return readFile(anywhere, session.Path, File{Kind: MainFile}, known, check)
	}
	row := func(output string) {
		session.Record("assistant", `"message":{"id":"msg_written_in_two_rows","usage":{"output_tokens":`+output+`}}`)
	}
	session.Say("One.").Say("Two.")
	known := read(nil, thorough)
	session.Say("Three.")
	known = read(known, tailing)
	row("1")
	firstRow := read(nil, thorough).Stamp.Size
	row("500")
	stores := read(known, tailing)

	// A loader that opened the file before the second row was written, and ends after the store.
	if err := os.Truncate(session.Path, firstRow); err != nil {
		t.Fatal(err)
	}
	read(known, thorough)
	if got := outputsOf(stores); !slices.Equal(got, []uint32{100, 100, 100, 500}) {
		t.Errorf("got %v", got)
	}
}

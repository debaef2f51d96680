package claude

import (
	"path/filepath"
	"slices"
	"strings"
)

// Claude Desktop's Code tab writes to the user's own Claude folder. Each of its Cowork sessions has a Claude folder
// to itself, at ACCOUNT/ORGANISATION/local_ID/.claude under desktopStore. That layout is not documented: it is
// the one that other readers of these files have published.
const desktopStore = "local-agent-mode-sessions"

// DesktopStores returns where Claude Desktop would keep sessions, for each of the Claude folders that is in a home.
func DesktopStores(roots []string) (stores []string) {
	for _, root := range roots {
		if filepath.Base(root) != ".claude" {
			continue
		}
		for _, app := range []string{"Claude", "Claude-3p"} { // the second is for third-party providers
			stores = append(stores,
				filepath.Join(filepath.Dir(root), "Library", "Application Support", app, desktopStore))
		}
	}
	return stores
}

// DesktopRoots returns the Claude folders of the sessions in those places.
func DesktopRoots(roots []string) (found []string) {
	dirs := DesktopStores(roots)
	for _, prefix := range []string{"", "", "local_"} {
		var below []string
		for _, dir := range dirs {
			for _, name := range NamesIn(dir) {
				if strings.HasPrefix(name, prefix) && filepath.Ext(name) == "" {
					below = append(below, filepath.Join(dir, name))
				}
			}
		}
		dirs = below
	}
	for _, session := range dirs {
		if root := filepath.Join(session, ".claude"); !slices.Contains(roots, root) {
			found = append(found, root)
		}
	}
	return found
}

// DesktopRootOf returns the Claude folder of the Desktop session in which a path lies, if it does in one.
func DesktopRootOf(path string) (root string, found bool) {
	above, below, inStore := strings.Cut(path+"/", "/"+desktopStore+"/")
	session, _, inFolder := strings.Cut(below, "/.claude/")
	return filepath.Join(above, desktopStore, session, ".claude"), inStore && inFolder
}

// IsDesktopRoot reports whether a Claude folder is that of a Desktop session.
func IsDesktopRoot(root string) bool {
	_, found := DesktopRootOf(root)
	return found
}

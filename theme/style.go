// Package theme gives the UI its colours, by role, and its plain-ASCII glyphs.
package theme

// Style is one role, with any attributes added by |.
type Style uint8

// The roles. Views name a role and never a colour.
const (
	Text   Style = iota
	Muted        // labels, and work that is over
	Border       // frames, tree guides and the empty part of a gauge
	Accent       // keys, titles and the cursor
	Good         // running and succeeded
	Info         // paused, frozen, and charts
	Warn         // needs a look
	Danger       // failed, killed, or at a limit
	roles
)

// The attributes.
const (
	Bold Style = 8 << iota
	Reverse
	Selected // on the row under the cursor
	styles
)

const roleMask = Bold - 1

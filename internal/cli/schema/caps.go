package schema

// CapsReport is what caps prints.
type CapsReport struct {
	Schema   int           `json:"schema"`
	Sessions []SessionCaps `json:"sessions"`
}

// SessionCaps is the caps of one session, or of one that would start in a folder.
type SessionCaps struct {
	ID   *string `json:"id"`
	Host *string `json:"host"`
	Cwd  string  `json:"cwd"`
	Caps Caps    `json:"caps"`
}

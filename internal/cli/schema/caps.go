package schema

type CapsReport struct {
	Schema   int           `json:"schema"`
	Sessions []SessionCaps `json:"sessions"`
}

type SessionCaps struct {
	ID   *string `json:"id"`
	Cwd  string  `json:"cwd"`
	Caps Caps    `json:"caps"`
}

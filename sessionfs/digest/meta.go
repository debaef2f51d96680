package digest

// Meta is an agent's meta file. Old versions write fewer fields, or no such file.
type Meta struct {
	Type          string
	Description   string
	ParentID      string
	CallID        uint64 // of the call that spawned it; 0 if not given
	Phase         string
	Shape         string // "background" or "foreground"
	Teammate      bool
	StoppedByUser bool
}

// RunSummary is the file that a workflow run leaves when it ends.
type RunSummary struct {
	Name    string
	TaskID  string
	Outcome Outcome
	EndedAt int64
	Labels  []Label
}

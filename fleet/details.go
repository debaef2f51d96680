package fleet

// Details is what is known of a session or an agent beyond its snapshot. It is read on demand.
type Details struct {
	Prompt         string
	Pending        string // the tool call that it has not had an answer to, in full
	Result         string
	DefinitionFile string   // the file that defines the agent's type; empty for a built-in type
	ToolsAllowed   []string // empty when the files do not say
	ToolsUsed      []ToolCount
	FilesChanged   []string // by its file tools, from its session's folder
	Commands       SessionCommands
}

// SessionCommands are shell commands that open a session in Claude Code.
type SessionCommands struct{ Resume, Fork string }

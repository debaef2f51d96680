package claudefile

// The models that Claude Code's aliases stand for.
const (
	Fable  = "claude-fable-5-2"
	Opus   = "claude-opus-5-6"
	Sonnet = "claude-sonnet-5-6"
	Haiku  = "claude-haiku-5-5"
)

// Model turns the value of --model into a model's id.
func Model(alias string) string {
	switch alias {
	case "fable":
		return Fable
	case "opus", "":
		return Opus
	case "sonnet":
		return Sonnet
	case "haiku":
		return Haiku
	}
	return alias
}

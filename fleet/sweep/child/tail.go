package child

import "strings"

const tailBytes = 8 << 10

// Tail is a writer that keeps the end of a command's output, where its error is.
type Tail struct {
	data []byte
	cut  bool
}

func (t *Tail) Write(data []byte) (int, error) {
	t.data = append(t.data, data...)
	if extra := len(t.data) - tailBytes; extra > 0 {
		t.data = t.data[extra:]
		t.cut = true
	}
	return len(data), nil
}

func (t *Tail) String() string {
	text := strings.TrimSpace(strings.ToValidUTF8(string(t.data), ""))
	if t.cut {
		return "…" + text
	}
	return text
}

// Explain returns an error's text followed by the output, if there was any.
func (t *Tail) Explain(err error) string {
	if text := t.String(); text != "" {
		return err.Error() + ": " + text
	}
	return err.Error()
}

package spec

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"fleettop/internal/safetext"
)

const itemVariable = "FLEETTOP_ITEM"

func columnVariable(index int) string { return fmt.Sprint("FLEETTOP_COLUMN_", index+1) }

// Environ returns the variables that a command from FillCommand reads.
func (v Values) Environ() []string {
	environ := []string{itemVariable + "=" + v.Item}
	for i, value := range v.Row {
		environ = append(environ, columnVariable(i)+"="+value)
	}
	return environ
}

// CheckCommand refuses a shell command with a mistyped placeholder, or one where it cannot be one word.
func CheckCommand(command string, columns []string) error {
	filled, err := FillCommand(command, columns)
	if err != nil || filled != command {
		return err
	}
	// Other words in braces are the shell's own, as in awk '{print}'.
	for _, mark := range braces().FindAllString(command, -1) {
		near := Nearest(strings.Trim(mark, "{ }"), append([]string{"item"}, columns...))
		if near != "" && mark[0] != '$' {
			return fmt.Errorf("%s is not a placeholder; use {%s}", mark, near)
		}
	}
	return nil
}

// FillCommand puts a variable in place of each placeholder of a shell command, quoted to suit where
// it stands. So an item is always one word, and is never read as shell.
func FillCommand(command string, columns []string) (string, error) {
	f := &commandFiller{columns: columns}
	if !f.hasMark(command) {
		return command, nil
	}
	script, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return "", fmt.Errorf("it does not parse as shell: %w", err)
	}
	syntax.Walk(script, f.visit)
	var filled strings.Builder
	err = syntax.NewPrinter().Print(&filled, script)
	return strings.TrimSuffix(filled.String(), "\n"), errors.Join(f.err, err)
}

type commandFiller struct {
	columns []string
	err     error
}

// replace writes each placeholder's variable between two pieces of quoting.
func (f *commandFiller) replace(text, before, after string) string {
	return braces().ReplaceAllStringFunc(text, func(mark string) string {
		if mark == itemMark {
			return before + "${" + itemVariable + "}" + after
		}
		if column := columnOf(mark, f.columns); column >= 0 {
			return before + "${" + columnVariable(column) + "}" + after
		}
		return mark
	})
}

func (f *commandFiller) hasMark(text string) bool { return f.replace(text, "", "") != text }

func (f *commandFiller) visit(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.CallExpr:
		for _, script := range innerScripts(node) {
			f.fillScript(script)
		}
	case *syntax.Redirect:
		f.fillHereDocument(node)
	case *syntax.DblQuoted:
		f.fillLiterals(node.Parts, "")
	case *syntax.SglQuoted:
		reopen := `"'`
		if node.Dollar {
			reopen = `"$'`
		}
		node.Value = f.replace(node.Value, `'"`, reopen)
	case *syntax.Word:
		f.fillLiterals(node.Parts, `"`)
	}
	return true
}

func (f *commandFiller) fillLiterals(parts []syntax.WordPart, quote string) {
	for _, part := range parts {
		if literal, ok := part.(*syntax.Lit); ok {
			literal.Value = f.replace(literal.Value, quote, quote)
		}
	}
}

func (f *commandFiller) fillHereDocument(redirect *syntax.Redirect) {
	if redirect.Hdoc == nil {
		return
	}
	if end := redirect.Word.Lit(); (end == "" || strings.Contains(end, `\`)) && f.hasMark(redirect.Hdoc.Lit()) {
		f.err = errors.New("a placeholder cannot be filled in a quoted here-document; take the quotes off its end word")
	}
	f.fillLiterals(redirect.Hdoc.Parts, "")
}

// innerScripts returns the arguments of a call that a shell will read as commands.
func innerScripts(call *syntax.CallExpr) []*syntax.Word {
	inShell := false
	for i, word := range call.Args {
		switch text := word.Lit(); {
		case i == 0 && text == "eval":
			return call.Args[1:]
		case slices.Contains([]string{"sh", "bash", "dash", "zsh", "ksh"}, path.Base(text)):
			inShell = true
		case inShell && strings.HasPrefix(text, "-") && !strings.HasPrefix(text, "--") && strings.Contains(text, "c"):
			return call.Args[i+1 : min(i+2, len(call.Args))]
		}
	}
	return nil
}

// fillScript leaves the variables for the inner shell to expand, which would read their values as commands.
func (f *commandFiller) fillScript(word *syntax.Word) {
	script, literal := literalText(word.Parts, false)
	if !f.hasMark(script) {
		return
	}
	if !literal {
		f.err = errors.New("a placeholder in the script of sh -c or eval is safe only in single quotes; use those")
		return
	}
	filled, err := FillCommand(script, f.columns)
	f.err = errors.Join(f.err, err)
	word.Parts = []syntax.WordPart{
		&syntax.Lit{ValuePos: word.Pos(), ValueEnd: word.End(), Value: safetext.ShellWord(filled)},
	}
}

// literalText returns a word without its quotes, and whether that is all there is to it.
func literalText(parts []syntax.WordPart, inDoubleQuotes bool) (text string, literal bool) {
	literal = true
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text += strings.NewReplacer(`\"`, `"`, `\$`, `$`, `\\`, `\`, "\\`", "`").Replace(part.Value)
			literal = literal && (inDoubleQuotes || !strings.Contains(part.Value, `\`))
		case *syntax.SglQuoted:
			text += part.Value
		case *syntax.DblQuoted:
			inner, innerLiteral := literalText(part.Parts, true)
			text = text + inner
			literal = literal && innerLiteral
		default:
			literal = false
		}
	}
	return text, literal
}

package theme

// asciiGlyph stands an ASCII character in for each glyph that the UI draws. Both are one cell
// wide, so no layout depends on the theme.
func asciiGlyph(r rune) rune {
	switch r {
	case '─', '·', '–':
		return '-'
	case '│', '├', '┤':
		return '|'
	case '╭', '╮', '╰', '╯', '┬', '✓':
		return '+'
	case '└':
		return '`'
	case '▾', '↓':
		return 'v'
	case '↑':
		return '^'
	case '▸', '▌', '→', '›':
		return '>'
	case '←', '‹':
		return '<'
	case '█', '▇', '▆', '■':
		return '#'
	case '▅', '▄', '▃', '━':
		return '='
	case '▂', '▁':
		return '_'
	case '…', '≈':
		return '~'
	case '▲':
		return '!'
	case '●':
		return '*'
	case '✗', '×':
		return 'x'
	case '\ufffd':
		return '?'
	}
	return r
}

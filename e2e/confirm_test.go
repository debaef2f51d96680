package e2e

import (
	"testing"

	"fleettop/internal/dev/testenv"
)

func TestAQuestionIsAskedAtTheTerminalWhenTheInputIsAPipe(t *testing.T) {
	terminal := testenv.New(t).Terminal(120, 40, "sh", "-c", "echo y | fleettop hooks install")
	terminal.WaitText("[y/N]")
	terminal.Press("n", "enter")
	terminal.WaitText("cancelled; nothing was changed")
}

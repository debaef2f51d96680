package spec

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestAnItemIsOneWordWhereverItStands(t *testing.T) {
	const item = `a  b'"; $(touch ran) * \ {why}` + "`touch ran`"
	values := Values{Item: item, Columns: []string{"why"}, Row: []string{item}}
	for command, want := range map[string]string{
		`printf '<%s>' {item}`:                              "<ITEM>",
		`printf '<%s>' src/{item}.js {Why}`:                 "<src/ITEM.js><ITEM>",
		`printf '<%s>' "src/{item}" 'x {item} y' "{item}"x`: "<src/ITEM><x ITEM y><ITEMx>",
		`printf '<%s>' "$(printf %s "{item}")" '{print}'`:   "<ITEM><{print}>",
		"x={item}; printf '<%s>' \"$x\" # it's {item}":      "<ITEM>",
		"printf '<%s>' \"`printf %s {item}`\"":              "<ITEM>",
		`for f in {item}; do printf '<%s>' "$f"; done`:      "<ITEM>",
		`sh -c 'printf "<%s>" {item} "a/{item}"'`:           "<ITEM><a/ITEM>",
		`env X=1 sh -ec "printf '<%s>' '{item}'"`:           "<ITEM>",
		`eval printf %s {item}`:                             "ITEM",
		"cat <<END\n<{item}>\nEND":                          "<ITEM>\n",
	} {
		filled, err := FillCommand(command, values.Columns)
		cmd := exec.Command("/bin/sh", "-c", filled)
		cmd.Dir, cmd.Env = t.TempDir(), append(values.Environ(), "PATH="+os.Getenv("PATH"))
		got, _ := cmd.CombinedOutput()
		made, _ := os.ReadDir(cmd.Dir)
		if err != nil || string(got) != strings.ReplaceAll(want, "ITEM", item) || len(made) > 0 {
			t.Errorf("%s became %s (%v) and printed %s", command, filled, err, got)
		}
	}
	for _, command := range []string{
		`sh -c "cd $X && cat {item}"`, "cat <<'END'\n{item}\nEND", `cat "{item}`, "cat {itme}",
	} {
		if CheckCommand(command, nil) == nil {
			t.Errorf("%s is accepted", command)
		}
	}
}

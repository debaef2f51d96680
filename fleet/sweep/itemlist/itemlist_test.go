package itemlist

import (
	"fmt"
	"strings"
	"testing"
)

func TestListsAsPeopleHaveThem(t *testing.T) {
	const plain, table = `["a b" "é"] []`, `["a b" "é"] [["a b" "x, y"] ["é" ""]]`
	for _, test := range []struct{ name, prompt, data, want string }{
		{data: "a b\né", want: plain},
		{data: "\ufeffa b\r\n\r\n  é\t\r\n", want: plain},
		{data: "a b\ré\r", want: plain},
		{data: "a b\n\ufeffé\n", want: plain},
		{data: "\xff\xfea\x00 \x00b\x00\r\x00\n\x00\xe9\x00", want: plain},
		{data: "a b\x00é\x00", want: plain},
		{data: "new\nline\x00 spaced \x00", want: `["new\nline" " spaced "] []`},
		{data: "a b\n\"\\303\\251\"\n", want: plain},
		{data: `"to be"` + "\n[id].tsx\n", want: `["\"to be\"" "[id].tsx"] []`},
		{data: "[id].tsx\n[slug].tsx", want: `["[id].tsx" "[slug].tsx"] []`},
		{data: "Smith, John\nDoe, Jane", want: `["Smith, John" "Doe, Jane"] []`},
		{data: "[\r\n \"a b\",\r\n \"é\"\r\n]", want: plain},
		{data: "[12, 3.50]", want: `["12" "3.50"] []`},
		{data: `{"n": 1}` + "\n" + `{"n": 2}`, want: `["{\"n\":1}" "{\"n\":2}"] []`},
		{prompt: "{why}", data: `[{"File": "a b", "why": "x, y"}, {"File": "é"}]`, want: table},
		{name: "l.CSV", data: "\ufeffFile,Why\r\na b,\"x, y\"\r\n,\r\n\r\né,\r\n", want: table},
		{name: "l.csv", data: "sep=;\nFile;Why;\na b;x, y;\né;;\n", want: table},
		{prompt: "{File name}", data: "File name\twhy\na b\tx, y\né\t\n", want: table},
		{data: "why,item\n1,a\n", want: `["a"] [["1" "a"]]`},
		{name: "l.csv", data: "src/a.js\nsrc/b.js\n", want: `["src/a.js" "src/b.js"] [["src/a.js"] ["src/b.js"]]`},
		{
			name: "l.tsv", data: "file\tnote\na\t\"Save\" breaks\nb\tplain\n",
			want: `[["a" "\"Save\" breaks"] ["b" "plain"]]`,
		},

		{name: "l.csv", data: "billing,east\nsearch,west\n", want: "may be a header or an item"},
		{data: "s\x00r\x00c\x00\n\x00", want: "UTF-16"},
		{data: "abc\x00def", want: "does not end in one"},
		{data: "[\n\"a\",\n]", want: "not valid JSON"},
		{data: `{"items": ["a"]}`, want: "one JSON object"},
		{data: `["a", {"b": 1}]`, want: "element 2"},
		{name: "l.csv", data: "alpha\nbeta\n", want: "may be a header or an item"},
		{name: "l.csv", data: "src/a.js,1\nsrc/b.js,2\n", want: "does not look like a header"},
		{name: "l.csv", data: "file,why\na,x, y\n", want: "line 2 has 3 values"},
		{name: "l.csv", data: "file,File\na,b\n", want: "two of its columns"},
		{name: "l.csv", data: "file,why\n,b\n", want: "row 1 has no file"},
	} {
		list, err := Parse([]byte(test.data), Hints{Name: test.name, Templates: test.prompt, Dir: t.TempDir()})
		got := fmt.Sprintf("%q %q", list.Items, list.Rows)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, test.want) {
			t.Errorf("%q gave %s, want %s", test.data, got, test.want)
		}
	}
}

func TestDeclaredNullsNeedNoGuess(t *testing.T) {
	if list, err := Parse([]byte("a\x00b"), Hints{Null: true}); err != nil || len(list.Items) != 2 {
		t.Errorf("got %q, %v", list.Items, err)
	}
	if _, err := Parse([]byte("a\nb\n"), Hints{Null: true}); err == nil {
		t.Error("lines were taken for one item")
	}
}

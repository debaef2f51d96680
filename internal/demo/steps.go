package demo

import (
	"fmt"
	"math"

	"fleettop/internal/demo/claudefile"
)

// endless is a number of steps that lasts until the agent is stopped or the demo winds down.
const endless = math.MaxInt

func bash(command, output string) step {
	return step{"Bash", claudefile.Input{Command: command}, output}
}

func webSearch(query string) step {
	return step{"WebSearch", claudefile.Input{Query: query}, "Found 10 results for: " + query}
}

func webFetch(url string) step {
	return step{
		"WebFetch", claudefile.Input{URL: url, Prompt: "Summarise the page."},
		"The page says little that is new, and links to 14 more.",
	}
}

// browse reads and searches the code of one area, never in the same way twice running.
func (a *agent) browse(area string, steps int) {
	files := []string{"index", "client", "types", "routes", "store", "errors", "config", "index.test", "queue"}
	symbols := []string{"retry", "timeout", "createOrder", "legacyClient", "onError", "TODO", "currency"}
	for n := 0; n < steps && a.working(); n++ {
		if n%3 == 1 {
			a.use(step{
				"Grep", claudefile.Input{Pattern: symbols[n/3%len(symbols)], Path: "src/" + area},
				fmt.Sprintf("Found %d files", 1+a.random.IntN(9)),
			})
			continue
		}
		path := fmt.Sprintf("src/%s/%s.ts", area, files[(n-n/3)%len(files)])
		a.use(step{
			"Read", claudefile.Input{FilePath: path},
			"1\timport { client } from \"../client\";\n2\t\n3\texport const " + a.pick(symbols) + " = client.get();",
		})
	}
}

func explorer(area string) role {
	return role{
		description: "explore " + area, prompt: "Summarise how " + area + " works.", agentType: "Explore",
		model: claudefile.Haiku,
		work:  func(a *agent) { a.browse(area, 5) },
	}
}

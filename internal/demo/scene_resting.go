package demo

import (
	"encoding/json"
	"net"
	"time"

	"fleettop/fleet"
)

// resting is a session for each way in which a turn can end and wait for the user.
func resting() []scene {
	look := func(main *agent) { main.browse("orders", 3) }
	return []scene{
		{
			name: "asks", project: "api", title: "Cache the price lookups", began: 14 * time.Minute, play: look,
			prompt: "Price lookups are slow. Add a cache.",
			result: "Both would work. Shall I keep the cache in **Redis**, or in each process?",
		},
		{
			name: "failed", project: "admin", title: "Upgrade the router", began: 19 * time.Minute,
			prompt: "Upgrade the router to version 7.",
			play: func(main *agent) {
				look(main)
				main.fail("API Error: 529 Overloaded")
			},
		},
		{
			name: "finished", project: shop, title: "Round the invoice totals", began: 11 * time.Minute, play: look,
			prompt: "Invoice totals are off by a cent. Fix that.",
			result: "## Totals now round once\n\n- `sumLines` adds whole cents, and rounds **after** tax.\n" +
				"- Three new tests cover half a cent.",
		},
	}
}

// listen opens the socket on which Claude Code takes messages. Where its path is too long, the session has none.
func (s *session) listen(path string) {
	if listener, err := net.Listen("unix", path); err == nil {
		s.prompts = listener
		s.files.Socket = path
	}
}

// takePrompts answers each message to a main thread that is at rest.
func (a *agent) takePrompts() {
	for a.prompts != nil {
		var letter struct{ Message struct{ Content string } }
		var err error
		a.await(func() {
			var connection net.Conn
			if connection, err = a.prompts.Accept(); err == nil {
				_ = json.NewDecoder(connection).Decode(&letter) // anything else is an empty prompt
				connection.Close()
			}
		})
		if err != nil {
			return
		}
		a.stopped = false
		a.failure = ""
		a.setStatus(fleet.SessionBusy)
		a.file.Prompt(letter.Message.Content)
		a.browse("orders", 2)
		a.finish("Done, as you asked.")
		a.setStatus(fleet.SessionIdle)
	}
}

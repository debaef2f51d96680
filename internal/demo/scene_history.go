package demo

import (
	"math/rand/v2"
	"time"

	"fleettop/internal/demo/claudefile"
)

const historyDays = 14

// writeHistory writes ended sessions for the last two weeks, fewer at weekends.
func writeHistory(home Home, now time.Time) error {
	random := rand.New(rand.NewPCG(7, 1))
	for day := range historyDays {
		sessions := 2 + random.IntN(3)
		if weekday := now.AddDate(0, 0, -day).Weekday(); weekday == time.Saturday || weekday == time.Sunday {
			sessions = 1
		}
		for i := range sessions {
			s := newSession(home, pastScene(random, time.Duration(24*day+3+i)*time.Hour), now, random.Uint64())
			s.clock.catchUp(now)
			if err := s.files.Err(); err != nil {
				return err
			}
		}
	}
	return nil
}

func pastScene(random *rand.Rand, began time.Duration) scene {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	area := pick(areas()...)
	title := pick("Speed up", "Add tests for", "Review", "Document", "Fix rounding in", "Tidy") + " " + area
	return scene{
		project: pick(shop, shop, "api", "admin"), title: title, prompt: title + ".", began: began,
		play: func(main *agent) {
			main.browse(area, 4+random.IntN(12))
			helpers := []role{explorer(area)}
			for _, other := range random.Perm(len(areas()))[:1+random.IntN(4)] {
				other := areas()[other]
				helpers = append(helpers, role{
					description: "check its use in " + other, prompt: "See how " + other + " depends on " + area + ".",
					agentType: pick("general-purpose", "Plan", "code-reviewer"),
					model:     pick(claudefile.Opus, claudefile.Sonnet),
					work:      func(a *agent) { a.browse(other, 4+random.IntN(10)) },
				})
			}
			main.spawn(helpers...)
		},
	}
}

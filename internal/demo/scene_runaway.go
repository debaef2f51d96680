package demo

import (
	"fmt"
	"strings"
	"time"

	"fleettop/internal/demo/claudefile"
)

// runaway is a research request that fans out until it hits the cap, and replaces each agent that ends.
func runaway() scene {
	return scene{
		name: "runaway", project: shop, title: "Audit payment providers", began: 9 * time.Minute,
		prompt: "Compare the payment providers that we could move to. Be thorough.",
		play: func(main *agent) {
			main.browse("payments", 5)
			main.spawn(
				role{
					description: "research providers",
					prompt:      "Research each payment provider in depth, and compare them.", work: leadResearch,
				},
				role{
					description: "map our checkout code",
					prompt:      "List every place where checkout calls a payment provider.",
					agentType:   "Explore", model: claudefile.Haiku,
					work: func(a *agent) { a.browse("checkout", endless) },
				},
			)
		},
	}
}

func leadResearch(lead *agent) {
	lead.use(webSearch("payment providers for marketplaces compared"))
	lead.spawn(duplicateResearch()...)
	for i, provider := range []string{
		"Stripe", "Adyen", "PayPal", "Square", "Mollie", "Klarna", "Worldpay", "Braintree",
	} {
		// Two are under way when the demo opens, and the rest come while the user watches.
		opens := []time.Duration{-5 * time.Minute, -30 * time.Second, 0}[min(i, 2)]
		for n := 1; lead.working() && lead.age() < opens-10*time.Second; n++ {
			lead.use(webFetch(fmt.Sprintf("https://reviews.example/%s/%d", strings.ToLower(provider), n)))
		}
		lead.spawn(role{
			description: provider + " deep dive",
			prompt:      "Find out all about " + provider + ". Use one agent for each topic.",
			work:        func(a *agent) { deepDive(a, provider, i == 1) },
		})
	}
}

// deepDive keeps an agent on each topic. The hook's note tells a parent not to replace one that was killed.
func deepDive(a *agent, provider string, lavish bool) {
	topics := []string{
		"fees", "payouts", "refunds", "webhooks", "disputes", "currencies", "fraud checks", "uptime", "SDKs",
		"tax rules",
	}
	model := claudefile.Sonnet
	if lavish {
		model = claudefile.Fable
	}
	asked := 0
	next := func() role {
		topic := topics[asked%len(topics)]
		if round := asked / len(topics); round > 0 {
			topic = fmt.Sprintf("%s in %d", topic, 2026-round)
		}
		asked++
		return role{
			description: provider + " " + topic, model: model,
			prompt: fmt.Sprintf("Report on the %s of %s.", topic, provider),
			work: func(child *agent) {
				turns := 15 + child.random.IntN(45)
				for n := 0; child.working() && (n < turns || child.spawned >= mostAgents); n++ {
					child.use(researchStep(provider, topic, n))
				}
			},
		}
	}
	var first []role
	for range topics {
		first = append(first, next())
	}
	a.spawn(first...)
	for end, more := a.nextEnding(); more; end, more = a.nextEnding() {
		if !end.stopped && a.spawned < mostAgents {
			a.spawn(next())
		}
	}
}

// duplicateResearch is three agents that were asked for the same thing in nearly the same words.
func duplicateResearch() []role {
	work := func(a *agent) {
		for n := 0; a.working(); n++ {
			a.use(researchStep("Wise", "rate limits", n))
		}
	}
	const ask = " the rate limits of the Wise API, with the limits for each endpoint and how to have them raised."
	return []role{
		{description: "Wise API limits", prompt: "Find" + ask, work: work},
		{description: "Wise rate limits", prompt: "Find out" + ask, work: work},
		{description: "check Wise API limits", prompt: "Please find" + ask, work: work},
	}
}

func researchStep(provider, topic string, n int) step {
	if n%4 == 0 {
		aspects := []string{"overview", "changes", "examples", "limits", "complaints"}
		return webSearch(fmt.Sprintf("%s %s %s %d", provider, topic, aspects[n/4%len(aspects)], 2026-n/20))
	}
	return webFetch(fmt.Sprintf("https://%s.example/docs/%s/%d",
		strings.ToLower(provider), strings.ReplaceAll(topic, " ", "-"), n))
}

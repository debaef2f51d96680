package demo

import (
	"fmt"
	"strings"
	"time"

	"fleettop/internal/demo/claudefile"
)

// workflowWidth is how many of a workflow's agents run at once. The demo's settings say the same.
const workflowWidth = 4

// migration is a session that has handed its work to a workflow, and has forgotten a hung command.
func migration() scene {
	return scene{
		name: "workflow", project: "admin", title: "Move the admin pages to hooks", began: 31 * time.Minute,
		prompt: "Use a workflow to move every admin page from classes to hooks.",
		play: func(main *agent) {
			main.browse("pages", 40)
			main.spawn(role{
				description: "run the integration suite", prompt: "Run the whole integration suite once.",
				model: claudefile.Sonnet, work: stall,
			})
			main.runWorkflow("move-to-hooks", []string{"Plan", "Rewrite", "Verify"}, areas()[:16])
		},
	}
}

func stall(a *agent) {
	a.browse("integration", 2)
	a.useWhile(bash("npm run test:integration -- --watch", "Watching for changes"), func(call claudefile.Call) {
		a.linger(call, time.Hour)
	})
}

func (a *agent) runWorkflow(name string, phases, items []string) {
	run := a.files.NewWorkflow(name, phases...)
	a.reply("I will run this as a workflow.", run.Call)
	if !a.allowed(run.Call) {
		return
	}
	run.Launch()
	a.children++
	a.session.clock.start(func(script *task) {
		running := 0
		for _, phase := range phases {
			for _, item := range items {
				script.until(func() bool { return running < workflowWidth })
				running++
				file := run.Start(phase, strings.ToLower(phase)+": "+item,
					fmt.Sprintf("%s the move of the %s page to hooks.", phase, item))
				a.session.clock.start(func(t *task) {
					worker := a.newAgent(t, file, claudefile.Sonnet)
					worker.browse(item, 10+a.random.IntN(16))
					worker.finish("Done.")
					run.Finish(file, "Done.")
					running--
				})
			}
			script.until(func() bool { return running == 0 })
		}
		run.Complete()
		n := claudefile.Notification{
			TaskID: run.TaskID, CallID: run.Call.ID, Status: "completed",
			Summary: fmt.Sprintf("Dynamic workflow %q completed", name),
		}
		a.files.Notify(n)
		a.children--
		a.news = append(a.news, ending{notification: n})
	})
}

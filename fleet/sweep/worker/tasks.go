package worker

import (
	"fmt"
	"slices"
)

// taskEvent is what stream-json says of an agent or a background command.
type taskEvent struct {
	TaskID      string `json:"task_id"`
	TaskType    string `json:"task_type"`
	Description string `json:"description"`
	Depth       int    `json:"spawn_depth"`
	Status      string `json:"status"`
	Summary     string `json:"summary"`
}

func (e taskEvent) isAgent() bool {
	return e.TaskType == "local_agent" || e.TaskType == "local_workflow"
}

// tasks follows a worker's agents and background commands.
type tasks struct {
	all     []taskEvent // a task that runs has no status
	unheard string      // an agent that has ended since the worker last spoke
}

func (t *tasks) take(subtype string, event taskEvent) {
	at := slices.IndexFunc(t.all, func(task taskEvent) bool { return task.TaskID == event.TaskID })
	switch {
	case subtype == "task_started" && at < 0:
		event.Status = ""
		t.all = append(t.all, event)
	case subtype == "task_started": // a message has revived it
		t.all[at].Status = ""
	case subtype == "task_notification" && at >= 0:
		task := &t.all[at]
		task.Status = event.Status
		task.Summary = event.Summary
		if task.isAgent() && task.Depth <= 1 && task.Status == "completed" {
			t.unheard = task.Description
		}
	}
}

func (t *tasks) running(agents bool) (count int) {
	for _, task := range t.all {
		if task.Status == "" && task.isAgent() == agents {
			count++
		}
	}
	return count
}

// unfinished says which agent did not finish, other than the number that their parents chose to stop.
func (t *tasks) unfinished(stoppedOnPurpose int) string {
	for _, task := range t.all {
		switch {
		case !task.isAgent(), task.Status == "completed":
		case task.Status == "failed":
			return fmt.Sprintf("its agent %q failed: %s", task.Description, task.Summary)
		case task.Status != "" && stoppedOnPurpose > 0:
			stoppedOnPurpose--
		default:
			return fmt.Sprintf("its agent %q was cut short", task.Description)
		}
	}
	return ""
}

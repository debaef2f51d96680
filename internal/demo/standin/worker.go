package standin

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/price"
	"fleettop/internal/demo/claudefile"
	"fleettop/internal/demo/hooks"
)

// ReplyUsage is what each of the stand-in's replies costs.
var ReplyUsage = claudefile.Usage{Input: 400, Output: 150, CacheRead: 3000}

const errorStatus = 400

type worker struct {
	options
	session *claudefile.Session
	out     io.Writer
	pace    time.Duration
	inbox   <-chan input // nil once input has ended
	queued  []string
	turns   int
	costUSD float64
}

func (w *worker) runStartHooks() {
	event := hooks.Event{
		Name: "SessionStart", SessionID: w.session.ID, Transcript: w.session.Main.Path, Cwd: w.session.Cwd,
	}
	for _, command := range hooks.Commands([]byte(w.settings), event) {
		emit(w.out, hookEvent{"system", "hook_started", w.session.ID, ""})
		emit(w.out, hookEvent{"system", "hook_response", w.session.ID, hooks.Run([]string{command}, event).Stderr})
	}
}

func (w *worker) serve(ctx context.Context) error {
	var failed error
	for ctx.Err() == nil && (w.inbox != nil || len(w.queued) > 0) {
		if len(w.queued) == 0 {
			select {
			case <-ctx.Done():
			case line, open := <-w.inbox:
				w.receive(line, open)
			}
			continue
		}
		prompt := w.queued[0]
		w.queued = w.queued[1:]
		w.session.SetStatus(fleet.SessionBusy)
		result := w.answer(ctx, prompt)
		w.session.SetStatus(fleet.SessionIdle)
		if ctx.Err() != nil {
			break
		}
		result.Type = "result"
		result.SessionID = w.session.ID
		result.CostUSD = w.costUSD
		emit(w.out, *result)
		failed = nil
		if result.IsError {
			failed = ErrFailed
		}
	}
	return cmp.Or(ctx.Err(), w.session.Err(), failed)
}

// receive takes one line of input, and reports whether it is an interrupt.
func (w *worker) receive(line input, open bool) bool {
	switch {
	case !open:
		w.inbox = nil
	case line.Type == "user":
		w.queued = append(w.queued, line.prompt())
	case line.Type == "control_request":
		acknowledge(w.out, line)
	}
	return line.Request.Subtype == "interrupt"
}

func (w *worker) answer(ctx context.Context, prompt string) *resultEvent {
	main := w.session.Main
	job := readJob(prompt, main.Path)
	emit(w.out, initEvent{"system", "init", w.session.Cwd, w.session.ID, w.tools, w.model, claudefile.Version})
	if prompt == "/cost" { // a local command, with which a caller learns the tools for nothing
		return &resultEvent{Subtype: "success"}
	}
	main.Prompt(prompt)
	if w.name != "" {
		w.session.Title(w.name)
	}
	w.turns = 0
	if _, hangs := job.marker(HangFile); hangs {
		return w.wait(ctx, math.MaxInt64)
	}
	if message, fails := job.marker(ErrorFile); fails {
		text := fmt.Sprintf("API Error: %d %s", errorStatus, message)
		if end := w.think(ctx); end != nil {
			return end
		}
		w.show(main.APIError(text))
		return &resultEvent{Subtype: "success", Reason: "api_error", IsError: true, Status: errorStatus, Result: text}
	}

	found := job.search()
	end := w.use(ctx, claudefile.NewCall("Grep", claudefile.Input{Pattern: job.name, Path: job.path}), found.summary)
	if end != nil {
		return end
	}
	if found.file != "" && slices.Contains(w.tools, "Edit") {
		end := w.use(ctx, claudefile.NewCall("Edit", claudefile.Input{FilePath: found.file}), found.annotate)
		if end != nil {
			return end
		}
	}
	done := &resultEvent{Subtype: "success", Reason: "completed", Result: found.summary()}
	if end := w.think(ctx); end != nil {
		return end
	}
	if w.schema == "" {
		w.reply(done.Result)
		return done
	}
	done.Structured = found.fill(parseSchema(w.schema))
	done.Result = string(done.Structured)
	call := claudefile.NewCall("StructuredOutput", done.Structured)
	w.reply("", call)
	w.show(main.Result(call, "Structured output provided successfully"))
	return done
}

// use is one turn that calls a tool. It returns a result if a limit or an interrupt ends the work there.
func (w *worker) use(ctx context.Context, call claudefile.Call, run func() string) *resultEvent {
	if end := w.think(ctx); end != nil {
		return end
	}
	w.reply("", call)
	if w.maxUSD > 0 && w.costUSD >= w.maxUSD {
		return cutShort("error_max_budget_usd", "budget_exhausted",
			fmt.Sprintf("Reached maximum budget ($%v)", w.maxUSD))
	}
	w.show(w.session.Main.Result(call, run()))
	if w.turns == w.maxTurns {
		return cutShort("error_max_turns", "max_turns", fmt.Sprintf("Reached maximum number of turns (%d)", w.maxTurns))
	}
	return nil
}

func (w *worker) think(ctx context.Context) *resultEvent {
	return w.wait(ctx, w.pace/2+rand.N(w.pace+1))
}

// wait returns a result only if it is interrupted.
func (w *worker) wait(ctx context.Context, d time.Duration) *resultEvent {
	for timer := time.After(d); ; {
		select {
		case <-timer:
			return nil
		case <-ctx.Done():
		case line, open := <-w.inbox:
			if !w.receive(line, open) {
				continue
			}
		}
		w.show(w.session.Main.Interrupted())
		return cutShort("error_during_execution", "aborted_streaming", "interrupted")
	}
}

func (w *worker) reply(text string, calls ...claudefile.Call) {
	w.turns++
	usd, _ := price.NewList(nil).USD(w.model, fleet.Tokens(ReplyUsage))
	w.costUSD += usd
	w.show(w.session.Main.Reply(w.model, ReplyUsage, text, calls...))
}

func (w *worker) show(record claudefile.Record) {
	event := messageEvent{Type: record.Type, Message: record.Message, SessionID: w.session.ID}
	if record.IsAPIError {
		event.Error = "unknown"
		event.Status = errorStatus
	}
	emit(w.out, event)
}

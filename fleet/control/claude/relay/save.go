package relay

import (
	"context"
	"errors"
	"os"
	"reflect"
	"sync"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/control"
	"fleettop/fleet/control/claude"
	"fleettop/fleet/meter"
	"fleettop/internal/disk"
	claudefs "fleettop/sessionfs/claude"
)

// saver is what the relay has stored.
type saver struct {
	mu        sync.Mutex
	report    control.Report
	meters    map[string]storedMeter // by id
	withdrawn bool                   // the report is gone for good
	failing   bool
}

type storedMeter struct {
	revision      uint64
	saved, closed bool
}

// transcript returns the path of a session's transcript, which moves when the session enters a
// worktree. The caller holds the lock.
func (r *relay) transcript(session string) string {
	if _, err := os.Stat(r.transcripts[session]); err != nil {
		r.transcripts[session] = claudefs.FindTranscript(r.root, session)
	}
	return r.transcripts[session]
}

// described adds to meters where their sessions run, and whether transcripts are being written. The caller holds
// the lock.
func (r *relay) described(meters []*fleet.Meter) []*fleet.Meter {
	if len(meters) == 0 {
		return nil
	}
	r.diskFilled = r.diskFilled || disk.Full(r.root)
	cwd, _ := os.Getwd()
	for _, each := range meters {
		each.Root = r.root
		each.Cwd = cwd
		written, err := os.Stat(r.transcript(each.SessionID))
		each.Saved = err == nil && written.ModTime().After(r.started) && !r.diskFilled
	}
	return meters
}

func (r *relay) saveSoon() {
	select {
	case r.unsaved <- struct{}{}:
	default:
	}
}

func (r *relay) keepSaving(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-r.unsaved:
			began := time.Now()
			r.save()
			claude.Sleep(ctx, max(saveEvery, 20*time.Since(began))) // a huge session's meter takes long to write
		}
	}
}

// save stores what has changed. A fault that lasts, as a full disk does, is logged once.
func (r *relay) save() {
	r.saver.mu.Lock()
	defer r.saver.mu.Unlock()
	err := r.saveChanges()
	if !r.saver.failing {
		r.Store.Fault("store a session's figures", err)
	}
	r.saver.failing = err != nil
}

func (r *relay) saveChanges() error {
	r.mu.Lock()
	report := r.report
	reported := r.reported
	meters := r.closed
	r.closed = nil
	if r.recorder != nil {
		meters = append(meters, r.recorder.Meters()...)
	}
	meters = r.described(meters)
	r.mu.Unlock()

	var faults []error
	if !r.saver.withdrawn && reported && !reflect.DeepEqual(report, r.saver.report) {
		err := r.Store.SaveReport(report)
		if faults = append(faults, err); err == nil {
			r.saver.report = report
		}
	}
	for _, each := range meters {
		state := storedMeter{each.Revision, each.Saved, each.Closed}
		if r.saver.meters[each.ID] == state {
			continue
		}
		err := meter.NewStore(r.Store.StateDir()).Save(each)
		if faults = append(faults, err); err == nil {
			r.saver.meters[each.ID] = state
		}
	}
	return errors.Join(faults...)
}

// close stores the last figures, and hands the gate back to the hook.
func (r *relay) close() error {
	r.mu.Lock()
	r.closeRecorder()
	for _, open := range r.threads {
		open.letGo()
	}
	report := r.report
	r.mu.Unlock()
	r.saver.mu.Lock()
	defer r.saver.mu.Unlock()
	r.saver.withdrawn = true
	return errors.Join(r.saveChanges(), r.Store.WithdrawReport(report))
}

package wire

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"fleettop/fleet"
	"fleettop/fleet/sweep/spec"
)

func carry(t rapid.TB, sender *Sender, mirror *Mirror, snapshot *fleet.Snapshot) (got *fleet.Snapshot, size int) {
	for more := true; more; {
		update, _ := sender.Update(snapshot)
		body, err := Encode(update)
		var heard Update
		if err == nil {
			err = json.Unmarshal(body, &heard)
		}
		if Tame(&heard); err == nil {
			got, err = mirror.Apply(heard, len(body))
		}
		if err != nil {
			t.Fatal(err)
		}
		more = update.More
		size += len(body)
	}
	return got, size
}

func anySession(t *rapid.T, id string) *fleet.Session {
	few := rapid.IntRange(0, 3)
	charges := func() (all []fleet.Charge) {
		for i := range few.Draw(t, "charges") {
			model := fmt.Sprint("model-", few.Draw(t, "model"))
			charge := fleet.Charge{AtMilli: int64(i + 1), SafeUSD: 0.1, Model: &model, Output: 7, AtLeast: i == 1}
			all = append(all, charge)
		}
		return all
	}
	session := &fleet.Session{Title: fmt.Sprint(few.Draw(t, "title")), ReportedCostUSD: new(0.0)}
	session.Thread = fleet.Thread{ID: id, Charges: charges(), Started: time.Unix(1e9, 0)}
	session.Provider = fleet.Claude
	session.Status = rapid.SampledFrom([]fleet.SessionStatus{fleet.SessionBusy, fleet.SessionEnded}).Draw(t, "status")
	for _, n := range rapid.SliceOfNDistinct(rapid.IntRange(0, 6), 0, 6, rapid.ID).Draw(t, "agents") {
		parent := rapid.SampledFrom(append([]*fleet.Agent{nil}, session.Agents...)).Draw(t, "parent")
		agent := &fleet.Agent{Thread: fleet.Thread{ID: fmt.Sprint("a", n), Charges: charges()}, SessionID: id}
		session.AddAgent(agent, parent)
	}
	return session
}

func TestAMirrorHasWhatItsHostHas(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var sender Sender
		mirror := NewMirror("")
		for range 4 {
			want := &fleet.Snapshot{}
			for _, id := range []string{"s1", "s2", "s3"} {
				if rapid.Bool().Draw(t, id) {
					want.Sessions = append(want.Sessions, anySession(t, id))
				}
			}
			slices.SortFunc(want.Sessions, fleet.CompareSessions)
			if count := rapid.SampledFrom([]int{0, 2, roomInUpdate + 9}).Draw(t, "items"); count > 0 {
				item := fleet.SweepItem{Item: rapid.StringMatching("[ab]").Draw(t, "item")}
				sweep := &fleet.Sweep{ID: "sw1", Items: slices.Repeat([]fleet.SweepItem{item}, count)}
				sweep.Provider = fleet.Claude
				want.Sweeps = []*fleet.Sweep{sweep}
			}
			got, _ := carry(t, &sender, mirror, want)
			if a, b := describe(got), describe(want); a != b {
				t.Fatalf("got  %.2000s\nwant %.2000s", a, b)
			}
			if _, isNews := sender.Update(want); isNews {
				t.Fatal("the same snapshot is news again")
			}
		}
	})
}

func describe(snapshot *fleet.Snapshot) string {
	text, _ := json.Marshal(fleet.Snapshot{Sessions: snapshot.Sessions, Sweeps: snapshot.Sweeps})
	return strings.ReplaceAll(string(text), "[]", "null")
}

func TestOneAgentsChangeSendsOnlyThat(t *testing.T) {
	fleetAt := func(doing string) *fleet.Snapshot {
		session := &fleet.Session{Thread: fleet.Thread{ID: "s"}}
		for i := range 100 {
			thread := fleet.Thread{ID: fmt.Sprint(i), Charges: make([]fleet.Charge, 50)}
			session.AddAgent(&fleet.Agent{Thread: thread}, nil)
		}
		session.Agents[40].Now = doing
		return &fleet.Snapshot{Sessions: []*fleet.Session{session}}
	}
	var sender Sender
	mirror := NewMirror("far")
	_, whole := carry(t, &sender, mirror, fleetAt("thinking"))
	got, change := carry(t, &sender, mirror, fleetAt("Read cart.py"))
	session := got.Sessions[0]
	if change > whole/100 || session.Agents[40].Now != "Read cart.py" || session.Host != "far" {
		t.Errorf("%d bytes of %d gave %+v", change, whole, session.Agents[40])
	}
}

func TestAMirrorRefusesToGrowWithoutEnd(t *testing.T) {
	mirror := NewMirror("far")
	title := strings.Repeat("x", 1<<20)
	var err error
	for i := 0; i < 2000 && err == nil; i++ {
		change := SessionUpdate{ID: fmt.Sprint(i), Session: &fleet.Session{Title: title}}
		_, err = mirror.Apply(Update{Sessions: []SessionUpdate{change}}, len(title))
	}
	if !errors.Is(err, ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}

func shapeOf(kind reflect.Type, seen map[reflect.Type]bool) string {
	switch kind.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		return kind.Kind().String() + " " + shapeOf(kind.Elem(), seen)
	case reflect.Struct:
		if seen[kind] || kind == reflect.TypeFor[time.Time]() {
			return kind.Name()
		}
		seen[kind] = true
		shape := "{"
		for field := range kind.Fields() {
			shape += field.Name + " " + string(field.Tag) + shapeOf(field.Type, seen) + ";"
		}
		return shape + "}"
	default:
		return kind.Kind().String()
	}
}

func TestTheProtocolsNumberGoesUpWithItsShape(t *testing.T) {
	type sent struct {
		Message
		Hello
		Welcome
		Watch
		Update
		Item
		SpecFile
		FoundSweep
		Command
		Output
		Input
		Plan      fleet.Plan
		Outcome   fleet.Outcome
		Details   fleet.Details
		Query     fleet.TranscriptQuery
		Page      fleet.TranscriptPage
		Search    fleet.SearchQuery
		Hits      fleet.SearchPage
		Asked     fleet.UsageQuery
		Usage     fleet.Usage
		Work      fleet.ItemWork
		SweepPlan spec.Plan
	}
	shape := sha256.Sum256([]byte(shapeOf(reflect.TypeFor[sent](), map[reflect.Type]bool{})))
	if got, want := fmt.Sprintf("%s %x", Protocol, shape[:6]), "1 5801e1086ab7"; got != want {
		t.Errorf("what is sent has changed: raise Protocol, and put %q in place of %q", got, want)
	}
}

package claude

import (
	"math"
	"slices"

	"github.com/cespare/xxhash/v2"

	"fleettop/internal/jsontext"
	"fleettop/sessionfs/digest"
)

// shortMessageID is the length up to which a message id may be a gateway's constant.
const shortMessageID = 12

// pluginReplyPrefix begins the id of a reply that a plugin gave in place of the API.
const pluginReplyPrefix = "msg_hook_"

// addResponse counts the usage on an assistant line, and returns the response's key.
func (g *digester) addResponse(thread *digest.Thread, r *record, at int64) uint64 {
	if !r.hasUsage || r.usage.model.Is("<synthetic>") || r.messageID.HasPrefix(pluginReplyPrefix) {
		return 0
	}
	response := g.newResponse(&r.usage, at)
	if len(r.stopReason) == 0 && ParseVersion(g.Version) < Release(2, 1, 307) {
		response.Flags |= digest.NotFinal
	}
	if own := g.file.SessionID; r.sessionID != nil && !r.sessionID.Is(own) || r.writerID != nil && !r.writerID.Is(own) {
		response.Flags |= digest.Foreign
	}
	if r.forked {
		response.Flags |= digest.Copied
	}
	id := xxhash.Sum64(r.messageID)
	if len(r.messageID) > shortMessageID {
		response.Key = id
		g.keep(thread, response, recentIndex(thread, id))
	} else {
		index := openIndex(thread, uint32(id), &response)
		thread.OpenID, thread.OpenIndex, thread.OpenStale = uint32(id), int32(g.keep(thread, response, index)+1), false
	}
	for i := range r.advisors {
		advice := g.newResponse(&r.advisors[i], at)
		advice.Flags |= digest.Aside
		index := -1
		if response.Key != 0 {
			advice.Key = response.Key + uint64(i) + 1
			index = recentIndex(thread, advice.Key)
		} else if next := int(thread.OpenIndex) + i; next < len(thread.Responses) {
			index = next
		}
		g.keep(thread, advice, index)
	}
	return response.Key
}

func (g *digester) addModelCall(r *record, at int64) {
	if r.attachment.sentModel != nil {
		g.SentModel = g.modelIndex(r.attachment.sentModel) + 1
	}
	if !r.hasUsage || !r.attachment.kind.Is("model_call") {
		return
	}
	if g.SentModel > 0 {
		r.usage.model = jsontext.String(g.Models[g.SentModel-1])
	}
	response := g.newResponse(&r.usage, at)
	response.Flags |= digest.Aside
	if len(r.uuid) > 0 {
		response.Key = xxhash.Sum64(r.uuid)
	}
	g.keep(&g.Thread, response, -1)
}

func (g *digester) newResponse(u *usage, at int64) digest.Response {
	response := u.response()
	response.At = at
	response.Model = g.modelIndex(u.model)
	return response
}

func (g *digester) modelIndex(model jsontext.String) uint16 {
	index := slices.IndexFunc(g.Models, model.Is)
	if index < 0 {
		name := model.Text(jsontext.ErrorLimit)
		index = slices.Index(g.Models, name)
		if index < 0 && len(g.Models) < math.MaxUint16 {
			index = len(g.Models)
			g.Models = append(g.Models, name)
		}
	}
	return uint16(max(index, 0))
}

// recentIndex finds a response among the latest. The model matches copies that lie further apart.
func recentIndex(thread *digest.Thread, key uint64) int {
	for i := len(thread.Responses) - 1; i >= max(0, len(thread.Responses)-8); i-- {
		if thread.Responses[i].Key == key {
			return i
		}
	}
	return -1
}

// openIndex finds the response that a line with a short id adds to. Tool results can come
// between the lines of one response; a new one shows by the size of its prompt.
func openIndex(thread *digest.Thread, id uint32, line *digest.Response) int {
	if thread.OpenIndex == 0 || thread.OpenID != id {
		return -1
	}
	open := &thread.Responses[thread.OpenIndex-1]
	samePrompt := open.Input == line.Input && open.CacheRead == line.CacheRead && open.CacheWrite == line.CacheWrite
	if thread.OpenStale && (!samePrompt || line.Input|line.CacheRead|line.CacheWrite == 0) {
		return -1
	}
	return int(thread.OpenIndex) - 1
}

// keep adds a response, or revises the one at index if this count is fuller. It returns the index.
func (g *digester) keep(thread *digest.Thread, response digest.Response, index int) int {
	if index < 0 {
		thread.Responses = append(thread.Responses, response)
		return len(thread.Responses) - 1
	}
	if response.Outranks(&thread.Responses[index]) {
		if index < g.shared[thread] {
			thread.Responses = slices.Clone(thread.Responses)
			delete(g.shared, thread)
		}
		response.At = thread.Responses[index].At
		thread.Responses[index] = response
	}
	return index
}

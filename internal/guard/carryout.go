package guard

import (
	"cmp"
	"context"

	"llmproxy/internal/check/approve"
	"llmproxy/internal/check/links"
	"llmproxy/internal/check/perturb"
	"llmproxy/internal/conversation"
	"llmproxy/internal/conversation/editable"
	"llmproxy/internal/wire"
)

// maxHeld bounds the calls that one notice lists.
const maxHeld = 10

// Upstream is the model that answers a request.
type Upstream interface {
	// Ask makes one call and holds its whole reply. Without a purpose it is the client's own
	// call, and body is nil. It may be called concurrently.
	Ask(ctx context.Context, body []byte, purpose wire.Purpose) perturb.Reply
	// Dropped says that the client does not get some calls of a reply, which the upstream may have stored.
	Dropped(reply []byte, dropped func(conversation.Call) bool)
	// Replaced says that the client gets a fresh reply in place of the first.
	Replaced(first, fresh []byte)
}

// CarryOut returns what the client gets in place of a whole, unstreamed reply: the reply
// less what was refused, the answer to a retry, or a notice. A block is an error.
func (in *Inspection) CarryOut(ctx context.Context, upstream Upstream, reply []byte, verdict Verdict) ([]byte, error) {
	shownID := in.replyID(reply)
	reply, verdict, err := in.retryWhileRefused(ctx, upstream, reply, verdict)
	if err != nil {
		return nil, err
	}
	if !in.Conversation.Stream { // A stream keeps the id that it began with.
		shownID = in.replyID(reply)
	}
	err = in.Withhold(upstream, reply, verdict)
	if err != nil {
		return nil, err
	}
	switch verdict.Step {
	case Block:
		return nil, verdict.Refusal
	case Ask:
		return wire.Notice(in.Endpoint.API, reply, in.notice(verdict, shownID)), nil
	case Drop:
		return in.drop(reply, verdict)
	}
	return reply, nil
}

// Withhold tells upstream which calls of a reply a verdict keeps from the client. It
// returns a refusal if the upstream has stored them, and no next turn could follow without them.
func (in *Inspection) Withhold(upstream Upstream, reply []byte, verdict Verdict) error {
	if verdict.Step == Block || len(verdict.Refused)+len(verdict.CutOff) == 0 {
		return nil
	}
	dropped := verdict.LeftOut()
	if verdict.Step == Ask {
		dropped = func(conversation.Call) bool { return true }
	}
	store := in.Endpoint.API.Traits().Store
	if store != nil && len(verdict.Refused) > 0 && !store.MayDrop(in.Conversation.Body, reply, dropped) {
		verdict.situation.Allows = conversation.Allows{}
		return in.decide(verdict.cases, verdict.situation).Refusal
	}
	upstream.Dropped(reply, dropped)
	return nil
}

// retryWhileRefused returns the last reply, and a verdict on it that is not Retry.
func (in *Inspection) retryWhileRefused(ctx context.Context, upstream Upstream, reply []byte, verdict Verdict) ([]byte, Verdict, error) {
	var turns []refusedTurn
	var earlier [][]byte
	for verdict.Step == Retry {
		turns = append(turns, refusedTurn{reply, verdict})
		fresh, answer, err := in.retry(ctx, upstream, turns)
		if conversation.IsRefusal(err) || ctx.Err() != nil {
			return nil, verdict, cmp.Or(err, ctx.Err())
		}
		situation := verdict.situation
		if err != nil {
			in.log.Warn("a retry failed, so the user is asked", "id", in.ID, "cause", err.Error())
			situation.Retries = maxRetries
			verdict = in.decide(verdict.cases, situation)
			break
		}
		earlier = append(earlier, reply)
		reply = fresh
		situation.Retries++
		verdict = in.Check(ctx, answer, situation)
	}
	if len(earlier) > 0 {
		reply = wire.InPlaceOf(in.Endpoint.API, reply, earlier)
		upstream.Replaced(earlier[0], reply)
	}
	return reply, verdict, nil
}

// replyID is the id by which the next request would follow a reply; "" where the upstream stores none.
func (in *Inspection) replyID(reply []byte) string {
	store := in.Endpoint.API.Traits().Store
	if store == nil {
		return ""
	}
	return store.ReplyID(in.Conversation.Body, reply)
}

// notice takes the id under which the client gets the reply.
func (in *Inspection) notice(verdict Verdict, replyID string) string {
	var held []approve.Held
	for _, k := range verdict.Refused[:min(len(verdict.Refused), maxHeld)] {
		held = append(held, in.Checker.Held(k, replyID))
	}
	text := in.Checker.Form.Answer(approve.Notice(held))
	if verdict.situation.ShownText {
		return wire.NewParagraph(text)
	}
	return text
}

func (in *Inspection) drop(reply []byte, verdict Verdict) (_ []byte, err error) {
	reply = wire.EditReply(in.Endpoint.API, reply, func(parts *editable.Reply) {
		parts.DropCalls(verdict.LeftOut())
		_, err = links.TakeOut(new(editable.TextEditor), parts, verdict.Links)
	})
	if note := verdict.Note(); note != "" {
		reply = wire.WithNote(in.Endpoint.API, reply, note)
	}
	return reply, err
}

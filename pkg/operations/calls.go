package operations

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	opsv1alpha1 "github.com/netkubelet/netkubelet/api/ops/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/device"
)

// callKey holds the time, so that what this process knows of its own attempt is never taken for a successor's.
type callKey struct {
	uid  types.UID
	name string
	unix int64
}

// reply is the zero value for a call that was recorded and certainly not carried out.
type reply struct {
	kind    opsv1alpha1.Reply
	message string
}

func replyTo(err error) reply {
	if err == nil {
		return reply{kind: opsv1alpha1.ReplyAccepted}
	}
	switch device.ClassOf(err) {
	case device.Unreachable, device.Busy, device.Unauthorized, device.Untrusted, device.Misconfigured, device.WrongDevice:
		return reply{}
	case device.Unsupported, device.NotFound:
		return reply{opsv1alpha1.ReplyDeclined, err.Error()}
	case device.Rejected:
		return reply{opsv1alpha1.ReplyFailed, err.Error()}
	}
	return reply{opsv1alpha1.ReplyNone, err.Error()}
}

func (r *run) keyOf(call *opsv1alpha1.Call) callKey {
	return callKey{r.holder.UID, call.Name, call.Time.Unix()}
}

// recall applies what this process knows of the recorded calls, in case storing that failed.
// A restart loses it, and the call then counts as sent and unanswered.
func (r *run) recall() {
	var calls []opsv1alpha1.Call
	for _, call := range r.status.Calls {
		if known, ok := r.replies.Load(r.keyOf(&call)); ok {
			call.Reply, call.Message = known.(reply).kind, known.(reply).message
		}
		if call.Reply != "" {
			calls = append(calls, call)
		}
	}
	r.status.Calls = calls
}

func (r *run) forgetReplies() {
	r.vigils.Delete(r.holder.UID)
	r.replies.Range(func(key, _ any) bool {
		if key.(callKey).uid == r.holder.UID {
			r.replies.Delete(key)
		}
		return true
	})
}

// planner reads what a call needs. An outcome other than zero says why it is not to be sent now.
type planner func(context.Context, device.Operator) (device.Call, outcome, error)

// once sends the named call, unless it is on record. It returns the zero outcome when it is.
// The last checks follow all the reading, since the write lock and the device can both be slow.
func (r *run) once(ctx context.Context, name string, plan planner, lastChecks func(context.Context) (outcome, error)) (held outcome, err error) {
	if r.status.Call(name) != nil {
		return outcome{}, nil
	}
	defer r.recall()
	err = r.served.Write(ctx, r.holder.String(), func(ctx context.Context) error {
		return r.use(ctx, func(ctx context.Context, operator device.Operator) error {
			var call device.Call
			if call, held, err = plan(ctx, operator); err != nil || !held.IsZero() {
				return err
			}
			before, err := operator.System(ctx)
			if err != nil {
				return err
			}
			if held, err = lastChecks(ctx); err != nil || !held.IsZero() {
				return err
			}
			if held = r.guard(); !held.IsZero() {
				return nil
			}
			return r.send(ctx, name, call, before)
		})
	})
	return held, err
}

func (r *run) send(ctx context.Context, name string, call device.Call, before device.System) error {
	record := opsv1alpha1.Call{
		Name: name, Via: call.Via, Time: metav1.Now().Rfc3339Copy(), Reply: opsv1alpha1.ReplyNone,
		BootTime: new(metav1.NewTime(before.BootTime).Rfc3339Copy()), DeviceTime: new(metav1.NewTime(before.Now).Rfc3339Copy()),
	}
	r.status.Via, r.status.Calls = call.Via, append(slices.Clone(r.status.Calls), record)
	r.replies.Store(r.keyOf(&record), reply{})
	if err := r.save(ctx, r.progress()); err != nil {
		return err
	}
	// CancelReboot never queued for the fence.
	if r.status.QueueTime != nil {
		if err := r.fence.Confirm(ctx, r.holder); err != nil {
			return err
		}
	}
	err := call.Send(ctx)
	answer := replyTo(err)
	r.replies.Store(r.keyOf(&record), answer)
	if answer.kind == "" {
		return err
	}
	return nil
}

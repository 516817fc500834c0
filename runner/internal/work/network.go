package work

import (
	"context"
	"slices"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/gate"
	"github.com/drover/drover/runner/internal/network"
	"github.com/drover/drover/runner/internal/sandbox"
	"github.com/drover/drover/runner/internal/workspace"
)

// GuardNetwork comes before the job's first checkout. stop comes after its last
// command, and tells the card which hosts were refused.
func (j *Job) GuardNetwork() (stop func()) {
	j.warden = &network.Warden{
		Memory: j.Host.MemoryOf(j.Repo.ID), Registries: j.Host.Registries, Log: j.Log,
		Base: network.Base{Commit: j.Tree.Base(), Commands: j.Order.Commands.Fingerprint()},
	}
	learner := j.Child("base")
	learner.Tree = j.Tree
	j.warden.TryBase = learner.learnHosts
	return func() {
		j.Tree.Quiet()
		j.warden.Close()
		j.noteRefusals()
	}
}

func (j *Job) noteRefusals() {
	if j.warden == nil {
		return
	}
	public, notes := j.warden.TakeReport(j.Repo.Name)
	j.Note(notes...)
	for _, host := range public {
		holdsSecret := j.Host.Secrets.Redact(string(host)) != string(host)
		if !holdsSecret && !slices.Contains(j.Result.Refused, host) {
			j.Step("the sandbox refused " + string(host))
			j.Result.Refused = append(j.Result.Refused, host)
		}
	}
}

// learnHosts runs setup and the gate on the base for the hosts that they reach,
// where no preflight has. The verdict does not count.
func (j *Job) learnHosts(ctx context.Context) {
	if j.Order.Commands.Setup == "" && j.Order.Commands.Gate == "" {
		return
	}
	if err := j.runBase(ctx); err != nil && ctx.Err() == nil {
		j.Log.Warn("could not learn which hosts the base uses", "error", err)
	}
}

func (j *Job) runBase(ctx context.Context) error {
	clean, err := j.Tree.Spare(j.Tree.Base())
	if err != nil {
		return err
	}
	defer clean.Remove(ctx)
	co, err := j.CheckOut(ctx, clean)
	if err != nil {
		return err
	}
	return co.RunOnBase(ctx, func(base *Checkout) {
		if base.view.Trust == sandbox.TrustedBase {
			j.Step("running setup and the gate on the base, to learn which hosts they use")
			base.Plan.Preflight(ctx, base.SetupShell(), base.GateShell())
		}
	})
}

// checkoutRemote lets submodules come from GitHub, and from the hosts that the job's commands reach.
func (j *Job) checkoutRemote() workspace.Remote {
	granted, _ := j.granted()
	remote := j.remote()
	remote.Submodules = network.Access{
		Network: network.Machine(), Open: !j.Host.ClosesNetwork(), Guard: unlearning{j.warden},
		Named: append(network.HostsIn(j.Repo.CloneURL), granted.Hosts...), Allowed: j.Order.Commands.Allow,
	}
	return remote
}

// unlearning keeps a submodule's host from being allowed to coders, who have no need of it.
type unlearning struct{ network.Guard }

func (unlearning) Reached(job.Host) {}

// connect gives the worktree its network and its services, which end with it.
func (co *Checkout) connect(ctx context.Context, view sandbox.View) (sandbox.View, error) {
	if len(co.Order.Commands.Services) > 0 && !co.Host.Sandbox.CanListen() {
		return view, &job.Failure{Class: job.ServiceFailed, Reason: "the policy has services, for which the runner " + co.Host.Name + " needs --share-loopback on macOS"}
	}
	access, err := co.Host.NewNetwork(ctx)
	if err != nil {
		return view, err
	}
	access.Allowed = co.Order.Commands.Allow
	access.Guard = co.warden
	view.Network = access
	co.services, err = gate.NewServices(co.Order.Commands.Services, access.Network, co.serviceShell)
	co.Tree.Defer(func() {
		co.services.Stop()
		access.Network.Close()
	})
	return view, err
}

// serviceShell is the gate's, for a service that is about to start.
func (co *Checkout) serviceShell(service job.Service) gate.Shell {
	co.Step("service started", "command", service.Run)
	runsIn := *co
	if co.trustsServices {
		runsIn.view.Trust = sandbox.TrustedBase
	} else if !service.AfterSetup && co.Plan.SetupCommand() != "" {
		// It outlasts setup, whose caches may then be shared with every job.
		runsIn.view = runsIn.view.WithoutCaches()
	}
	return runsIn.GateShell()
}

// noteDeadService tells of one that the coder had to do without. A gate has its own.
func (co *Checkout) noteDeadService() {
	if failure := co.services.Failure(); failure != nil {
		co.Note("While the coder worked, " + failure.Reason + ".")
	}
}

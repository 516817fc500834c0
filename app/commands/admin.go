package commands

import (
	"context"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/query"
)

type adminStore interface {
	// SetPaused takes zero for the whole service.
	SetPaused(ctx context.Context, repo forge.RepoID, paused bool, by forge.Login) error
	Boards(ctx context.Context) ([]query.Board, error)
	// SaveRemote replaces the address and the token of one that has the name.
	SaveRemote(ctx context.Context, remote CheckedRemote, by forge.Login) error
	// FindRemote gives nil when there is none of that name.
	FindRemote(ctx context.Context, name string) (*query.Endpoint, error)
	// RemoveRemote returns a query.Error while a link waits for one of its cards, or a dispatch for it.
	RemoveRemote(ctx context.Context, name string, by forge.Login) (found bool, err error)
	LastSeq(ctx context.Context) (query.Seq, error)
	SaveEventCursor(ctx context.Context, owner forge.Login, consumer string, seq query.Seq) error
}

// Switch names what to pause or resume.
type Switch struct {
	Repo forge.RepoName `json:"repo,omitempty" doc:"The board, as owner/name. Without one, the whole service."`
}

// Switched says what was paused or resumed.
type Switched struct {
	Switch
	StillPaused []forge.RepoName `json:"still_paused,omitempty" doc:"After a resume: the boards that the other kind of pause still holds."`
}

// Pause starts no more jobs and merges nothing.
func (s *Commands) Pause(ctx context.Context, caller access.Caller, in Switch) (Switched, error) {
	return s.setPaused(ctx, caller, in, true)
}

// Resume undoes Pause.
func (s *Commands) Resume(ctx context.Context, caller access.Caller, in Switch) (Switched, error) {
	out, err := s.setPaused(ctx, caller, in, false)
	if err != nil {
		return out, err
	}
	boards, err := s.Store.Boards(ctx)
	for _, b := range boards {
		if b.Paused && (out.Repo == "" || out.Repo == b.Repo) {
			out.StillPaused = append(out.StillPaused, b.Repo)
		}
	}
	slices.Sort(out.StillPaused)
	return out, err
}

func (s *Commands) setPaused(ctx context.Context, caller access.Caller, in Switch, paused bool) (Switched, error) {
	repo, err := board.Repo{}, caller.RequireEverywhere(access.RoleAdmin)
	if in.Repo != "" {
		repo, err = s.board(ctx, caller, access.RoleAdmin, in.Repo)
	}
	if err != nil {
		return Switched{}, err
	}
	return Switched{Switch: Switch{Repo: repo.Name}}, s.Store.SetPaused(ctx, repo.ID, paused, caller.Who)
}

// RemoteName names a remote.
type RemoteName struct {
	Name string `json:"name" query:"name" required:"true" doc:"What its boards have in front of their names here: lower-case letters, digits and dashes."`
}

// NewRemote is another Drover.
type NewRemote struct {
	RemoteName
	URL   string `json:"url" doc:"The address of its service."`
	Token string `json:"token" doc:"One of its tokens: with the role dispatch, or read if it is only to be read. It is stored, and never shown."`
}

var remoteName = regexp.MustCompile(`^[a-z0-9][a-z0-9-]{0,39}$`)

// AddRemote has another Drover's boards join this one's.
func (s *Commands) AddRemote(ctx context.Context, caller access.Caller, in NewRemote) (query.RemoteState, error) {
	if err := caller.RequireEverywhere(access.RoleAdmin); err != nil {
		return query.RemoteState{}, err
	}
	in.Name, in.URL, in.Token = strings.ToLower(clean(in.Name)), clean(in.URL), clean(in.Token)
	switch address, err := url.Parse(in.URL); {
	case !remoteName.MatchString(in.Name) || in.Name == "http" || in.Name == "https":
		return query.RemoteState{}, query.Invalid.Errorf("name takes up to 40 letters, digits and dashes")
	case err != nil || address.Scheme != "https" && address.Scheme != "http" || address.Host == "" || address.User != nil || address.RawQuery != "" || address.Fragment != "":
		return query.RemoteState{}, query.Invalid.Errorf("url must be like https://drover.example.com")
	case query.CheckKey("token", in.Token) != nil:
		return query.RemoteState{}, query.Invalid.Errorf("token must be one from `drover token create --role dispatch` on the remote")
	}
	checked, err := s.checkRemote(ctx, in)
	if err != nil {
		return query.RemoteState{}, err
	}
	if err := s.Store.SaveRemote(ctx, checked, caller.Who); err != nil {
		return query.RemoteState{}, err
	}
	var state query.RemoteState
	err = s.await(ctx, func() (bool, error) {
		remotes, err := s.Store.Remotes(ctx)
		for _, remote := range remotes {
			if remote.Name == in.Name {
				state = remote.RemoteState
			}
		}
		return state.Up || state.Problem != "", err
	})
	return state, err
}

// RemoveRemote forgets a remote that no unfinished card waits for.
func (s *Commands) RemoveRemote(ctx context.Context, caller access.Caller, in RemoteName) (RemoteName, error) {
	if err := caller.RequireEverywhere(access.RoleAdmin); err != nil {
		return RemoteName{}, err
	}
	in.Name = strings.ToLower(clean(in.Name))
	found, err := s.Store.RemoveRemote(ctx, in.Name, caller.Who)
	if err == nil && !found {
		err = query.NotFound.Errorf("no remote is named %.40q", in.Name)
	}
	return in, err
}

// ConsumerCursor is how far a consumer has read.
type ConsumerCursor struct {
	Consumer string       `json:"consumer" doc:"Any name. Each token has its own consumers."`
	Cursor   query.Cursor `json:"cursor" doc:"That of the last diff that you have dealt with, or now."`
}

// SaveCursor has a consumer's next diff start at a cursor.
func (s *Commands) SaveCursor(ctx context.Context, caller access.Caller, in ConsumerCursor) (ConsumerCursor, error) {
	if err := caller.Require(access.RoleRead); err != nil {
		return ConsumerCursor{}, err
	} else if err := query.CheckKey("consumer", in.Consumer); err != nil {
		return ConsumerCursor{}, err
	}
	last, err := s.Store.LastSeq(ctx)
	if err != nil {
		return ConsumerCursor{}, err
	}
	seq, err := in.Cursor.Seq(last)
	if err != nil {
		return ConsumerCursor{}, err
	}
	return in, s.Store.SaveEventCursor(ctx, caller.Who, in.Consumer, seq)
}

package commands

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/retro"
)

// ProposeLessons has a coder draft lessons, unless it is plain beforehand that there are none.
func (s *Commands) ProposeLessons(ctx context.Context, caller access.Caller, in ChoreRequest) (ChoreCard, error) {
	repo, err := s.board(ctx, caller, access.RoleDispatch, in.Repo)
	if err != nil {
		return ChoreCard{}, err
	}
	reason, err := s.whyNothingToLearn(ctx, repo)
	if err != nil {
		return ChoreCard{}, err
	}
	if reason != "" {
		return ChoreCard{State: ChoreNeedless, Reason: reason}, nil
	}
	return s.startChore(ctx, repo, board.LessonsIssue(caller.Who))
}

// whyNothingToLearn is empty if a coder's run may be worth it, or is under way.
func (s *Commands) whyNothingToLearn(ctx context.Context, repo board.Repo) (string, error) {
	earlier, err := s.Store.Chores(ctx, repo.ID, job.Teach)
	if err != nil {
		return "", err
	}
	if slices.ContainsFunc(earlier, func(chore board.FiledChore) bool { return chore.UnderWay(s.Now()) }) {
		return "", nil
	}
	study, err := s.Store.Study(ctx, repo.ID, retro.Since(s.Now(), retro.MemoryDays))
	if err != nil {
		return "", err
	}
	if study.Cards() < job.MinLessonCards {
		return fmt.Sprintf("In the last %d days, reviewers, the gate and CI have sent back fewer than two cards, "+
			"apart from what earlier proposals have covered.", retro.MemoryDays), nil
	}
	var studied time.Time
	for _, chore := range earlier {
		if chore.Agenda.Coder != "" && chore.SentAt.After(studied) {
			studied = chore.SentAt
		}
	}
	if studied.IsZero() {
		return "", nil
	}
	news, err := s.Store.Study(ctx, repo.ID, studied)
	if err != nil || len(news.Evidence) > 0 {
		return "", err
	}
	return "Nothing has been sent back since a coder last looked for lessons.", nil
}

package job

import "slices"

// Siblings are what an attempt gets of the other repositories that its policy names.
type Siblings struct {
	Given []Sibling `json:"given,omitempty"`
	// Refusals are sentences for the card on the rest, each with its reason and its remedy.
	Refusals []string `json:"refusals,omitempty"`
	// Withheld says that one was refused to this job, and would be given to others.
	Withheld bool `json:"withheld,omitempty"`
}

// Sibling is another repository that an attempt may read. The attempt's Credential reads it too.
type Sibling struct {
	Repository
	// Private is true for an internal repository as well.
	Private bool `json:"private,omitempty"`
}

// Private returns those of the given repositories that are not public.
func (s Siblings) Private() []Repository {
	var private []Repository
	for _, sibling := range s.Given {
		if sibling.Private {
			private = append(private, sibling.Repository)
		}
	}
	return private
}

// PrivateIDs is the ids of Private, in ascending order.
func (s Siblings) PrivateIDs() []int64 {
	var ids []int64
	for _, repo := range s.Private() {
		ids = append(ids, repo.ID)
	}
	slices.Sort(ids)
	return ids
}

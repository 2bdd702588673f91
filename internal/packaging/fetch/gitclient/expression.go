package gitclient

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// maxAncestry bounds how far back an expression may go.
const maxAncestry = 1000

// One step of an expression: ^{} or ^{commit}, which peel a tag, or ~N or ^N.
var expressionStep = regexp.MustCompile(`^(?:\^\{(?:commit)?\}|([~^])(\d{0,4}))`)

// parseExpression splits a text such as main~2^2 into a ref and the parents to follow, as in gitrevisions(7).
func parseExpression(expression string) (ref string, parents []int, err error) {
	// No ref's name may hold either character.
	start := strings.IndexAny(expression, "~^")
	if start < 0 {
		return expression, nil, nil
	}
	for rest := expression[start:]; rest != ""; {
		step := expressionStep.FindStringSubmatch(rest)
		if step == nil || start == 0 {
			return "", nil, fmt.Errorf("ref %q is not supported; write a branch, a tag or a commit, then any of ~N, ^N and ^{}, or use refSelection for a range", expression)
		}
		rest = rest[len(step[0]):]
		number, _ := strconv.Atoi(cmp.Or(step[2], "1"))
		if step[1] == "~" {
			parents = append(parents, slices.Repeat([]int{1}, number)...)
		} else if step[1] == "^" && number > 0 {
			parents = append(parents, number)
		}
		if len(parents) > maxAncestry {
			return "", nil, fmt.Errorf("ref %q goes back more than the limit of %d commits; write the commit's hash", expression, maxAncestry)
		}
	}
	return expression[:start], parents, nil
}

// Find downloads as much history as it takes to give the whole hash of a target.
func (r *Remote) Find(ctx context.Context, target Target) (string, error) {
	if err := r.fetch(ctx, target.Commit, len(target.parents)+1); err != nil {
		return "", err
	}
	commit, err := r.fetched.commitStartingWith(target.Commit)
	if err != nil {
		return "", err
	}
	for _, number := range target.parents {
		if number > len(commit.ParentHashes) {
			return "", fmt.Errorf("commit %s has no parent number %d", commit.Hash, number)
		}
		commit, err = r.fetched.commit(commit.ParentHashes[number-1])
		if err != nil {
			return "", fmt.Errorf("%w; raise depth, or remove it", err)
		}
	}
	return commit.Hash.String(), nil
}

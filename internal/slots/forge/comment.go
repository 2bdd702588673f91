package forge

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

type comment struct {
	id   int64
	body string
}

// Comment makes the one comment that starts with marker say text. It takes no
// one else's comment for that, since anybody can copy a marker.
func (c *Client) Comment(ctx context.Context, number int64, marker, text string) error {
	err := c.comment(ctx, number, marker, marker+"\n"+text)
	if err != nil {
		// Someone may have deleted it, so the next call looks again.
		delete(c.commentIDs, number)
	}
	return c.transport.explain(fmt.Sprintf("commenting on pull request %d", number), err)
}

func (c *Client) comment(ctx context.Context, number int64, marker, body string) error {
	if c.commentIDs[number] == 0 {
		own, _, err := allPages(func(page int) ([]comment, int, error) { return c.api.ownComments(ctx, number, page) })
		if err != nil {
			return err
		}
		if at := slices.IndexFunc(own, func(c comment) bool { return strings.HasPrefix(c.body, marker) }); at >= 0 {
			c.commentIDs[number] = own[at].id
			// A forge may trim what it stores.
			if strings.TrimSpace(own[at].body) == strings.TrimSpace(body) {
				return nil
			}
		}
	}
	id, err := c.api.writeComment(ctx, number, comment{id: c.commentIDs[number], body: body})
	c.commentIDs[number] = id
	return err
}

// Forget drops what is known of a pull request that has closed.
func (c *Client) Forget(number int64) { delete(c.commentIDs, number) }

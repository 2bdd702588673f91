package kube

import (
	"context"
	"strconv"
	"strings"
)

// maxLogBytes bounds what is read of one container's log.
const maxLogBytes = 1 << 20

// Logs returns the last lines that a container of a pod has printed. Each ends in a newline.
func (c *Client) Logs(ctx context.Context, pod Ref, container string, lines int) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	result := c.rest.Get().AbsPath("api", "v1").
		Namespace(pod.Namespace).Resource("pods").Name(pod.Name).SubResource("log").
		Param("container", container).
		Param("tailLines", strconv.Itoa(lines)).
		Param("limitBytes", strconv.Itoa(maxLogBytes)).
		Do(ctx)
	if err := result.Error(); err != nil {
		return "", err
	}
	body, _ := result.Raw()
	text := string(body)
	if len(text) >= maxLogBytes {
		// The limit may have cut a secret in two, and half of one would not be masked.
		return text[:strings.LastIndexByte(text, '\n')+1], nil
	}
	if text == "" {
		return "", nil
	}
	return strings.TrimSuffix(text, "\n") + "\n", nil
}

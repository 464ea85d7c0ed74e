package httpcall

import (
	"cmp"
	"context"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"skillrun/engine/skill"
	"skillrun/internal/base/value"
	"skillrun/internal/base/wording"
	"skillrun/internal/lang/expr"
)

const defaultMaxPages = 100

// PagesKeys returns the keys of a pages block.
func PagesKeys() []string { return []string{"items", "next", "max"} }

// paging is a decoded pages block.
type paging struct {
	items, next *skill.Template
	max         int
	// counted says that the request reads page. Otherwise what leads to the next page is its address.
	counted bool
	// checks are the connection's, which are written for one answer and not for a list of items.
	checks []*skill.Check
}

func (e *endpoint) readPages(r *skill.Reader, block *skill.Node, card *skill.Card, binding *skill.Binding) {
	n := block.Get("pages")
	if block.Key("pages") == nil {
		return
	}
	binding.Repeats = true
	e.pages = &paging{
		max:     defaultMaxPages,
		counted: slices.ContainsFunc(r.Templates, func(t *skill.Template) bool { return reads(t, "page") }),
	}
	if card.Effect == skill.Write || binding.AlwaysWrites || card.Effect == "" && binding.Effect != skill.Read {
		r.Errorf(block.Key("pages"), "wrong-effect", `"pages" repeats the request, and this card is a write`).Hint =
			"write `effect: read` if the request changes nothing"
	}
	if n.Value() != nil && r.Object(n, `"pages"`, PagesKeys()...) {
		e.pages.items, e.pages.next = r.Condition(n.Get("items")), r.Condition(n.Get("next"))
		e.pages.max = cmp.Or(r.Int(n.Get("max"), 1), defaultMaxPages)
	}
	binding.Checks = slices.DeleteFunc(slices.Clone(binding.Checks), func(check *skill.Check) bool {
		if check.Reads("response") && !check.Reads("output") {
			e.pages.checks = append(e.pages.checks, check)
		}
		return slices.Contains(e.pages.checks, check)
	})
}

// atPage gives env the name page.
func atPage(env expr.Env, number int, next any) expr.Env {
	return envWithName{env, "page", map[string]any{"number": value.Int(number), "next": next}}
}

// gather reads page after page. The response is the last one's, with all the items as its body.
func (e *endpoint) gather(ctx context.Context, call *skill.Call, t *transfer) (skill.Response, error) {
	p, all, progress := e.pages, []any{}, newProgress(e.pages)
	env, warning := atPage(call.Env, 1, nil), ""
	for number := 1; ; number++ {
		response, err := t.send(ctx)
		if err != nil {
			return response, err
		}
		answered := withResponse(env, response)
		items, err := p.read(answered, &response)
		if err != nil {
			return skill.Response{}, err
		}
		warning = cmp.Or(warning, response.CutOff)
		next, err := p.after(answered, response, len(items))
		if err == nil {
			err = progress.check(number, response.Body, items, next)
		}
		all = append(all, items...)
		response.Body, response.CutOff = all, warning
		switch {
		case err != nil:
			return skill.Response{}, err
		case next == nil:
			return response, nil
		case number == p.max:
			response.CutOff = wording.Warning(wording.OnlyFirstPages, p.max)
			return response, nil
		}
		env = atPage(call.Env, number+1, next)
		if err := t.toNextPage(env, next); err != nil {
			return skill.Response{}, err
		}
	}
}

// read holds one page against the connection's checks, and returns its items.
func (p *paging) read(env expr.Env, response *skill.Response) ([]any, error) {
	for _, check := range p.checks {
		fires, err := check.If.Test(env)
		var message string
		if fires {
			message, err = check.Message.Text(env)
		}
		switch {
		case err != nil:
			return nil, err
		case !fires:
		case check.Verdict == skill.Fail:
			return nil, skill.Errorf(cmp.Or(check.Code, skill.CheckFailed), "%s", message)
		case check.Verdict == skill.Wait:
			return nil, skill.Errorf(skill.Unavailable, "%s", message)
		default:
			response.CutOff = message
		}
	}
	found, err := response.Body, error(nil)
	if p.items != nil {
		found, err = p.items.Eval(env)
	}
	items, isList := found.([]any)
	if err == nil && !isList && found != nil {
		err = skill.Errorf(
			skill.InvalidOutput,
			"a page holds %s where a list is needed; say where its list is, as in `items: response.body.data`",
			value.Describe(found),
		)
	}
	return items, err
}

// after returns what leads to the next page, or nil on the last.
func (p *paging) after(env expr.Env, response skill.Response, count int) (next any, err error) {
	headers, _ := response.Fields["headers"].(map[string]any)
	switch links, _ := headers["link"].(string); {
	case p.next != nil:
		next, err = p.next.Eval(env)
	case p.counted:
		next = count > 0
	default:
		next = nextLink(links)
	}
	if next == "" || next == false || expr.IsAbsent(next) {
		return nil, err
	}
	return next, err
}

var (
	linkValue = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`<([^>]*)>((?:"(?:[^"\\]|\\.)*"|[^",])*)`) })
	linkParam = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`;\s*([^\s;=]+)\s*=\s*("(?:[^"\\]|\\.)*"|[^\s;]*)`)
	})
)

// nextLink returns the target of rel="next" in a Link header, or "".
func nextLink(header string) string {
	for _, link := range linkValue().FindAllStringSubmatch(header, -1) {
		for _, param := range linkParam().FindAllStringSubmatch(strings.ToLower(link[2]), -1) {
			if param[1] == "rel" && slices.Contains(strings.Fields(strings.Trim(param[2], `"`)), "next") {
				return link[1]
			}
		}
	}
	return ""
}

// toNextPage makes the transfer's request the one for the next page.
func (t *transfer) toNextPage(env expr.Env, next any) error {
	request, err := t.evaluate(env)
	if err == nil {
		t.plain, err = t.outgoing(request)
	}
	if err != nil || t.pages.counted {
		return err
	}
	link, _ := next.(string)
	relative, err := url.Parse(link)
	if err != nil || !strings.ContainsAny(link, "/?") {
		return skill.Errorf(
			skill.HandlerFailed,
			"the card's pages.next gives %s that is not a web address; put ${{ page.next }} in the request",
			value.Describe(next),
		)
	}
	t.link = t.last.ResolveReference(relative)
	t.link.User, t.link.Fragment = nil, ""
	return nil
}

// toLink points the request at the next page's address, if there is one. The connection's credentials go only to its own host.
func (t *transfer) toLink(token *tokenFetch) (outgoing, error) {
	if t.link == nil {
		return t.first, nil
	}
	out, target := t.first, *t.link
	out.url = &target
	if sameService(t.first.url, t.link) {
		return authorized(out, t.service, token), nil
	}
	if !t.allowlist.allow(out.url) {
		return out, t.allowlist.refusal(t.hostIn(out.url))
	}
	if _, isWeb := parseURL(target.String()); !isWeb || !t.hosts.allow(out.url) || !t.stripCredentials(&out) {
		return out, skill.Errorf(
			skill.HandlerFailed,
			"%s puts its next page on another host, which the card does not list or which would get a secret%s; check the card's address and hosts",
			t.name(t.first.url),
			t.shown(t.link),
		)
	}
	return out, nil
}

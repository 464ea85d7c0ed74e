package llm

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/llms/anthropic"
)

// Generate implements Model. When the server refuses a part of the request that is only a preference,
// it asks again without that part, and later calls start from what worked.
func (c *Client) Generate(ctx context.Context, req Request) (Reply, error) {
	ctx, cancel := c.withTimeout(ctx)
	defer cancel()
	offer, err := c.newOffer(req)
	if err != nil {
		return Reply{}, err
	}
	to, err := c.endpoint(ctx, &c.chatServer)
	if err != nil {
		return Reply{}, err
	}
	var reply Reply
	for {
		x := &exchange{client: c, to: to, fields: offer.fields()}
		got, err := x.chat(ctx, offer)
		reply.Usage.Add(got.usage)
		if failed, ok := errors.AsType[*failure](err); ok && failed.negotiable && offer.concede(failed.complaint) {
			continue
		}
		if err != nil {
			return reply, withoutAdvice(err)
		}
		c.memory.learn(offer)
		if got.spentOnThinking() && req.MaxTokens > 0 && !offer.thinks {
			offer.thinks = true
			continue
		}
		if reply.Text, err = got.judge(c.Name(), req.Stop); err == nil && offer.nullsAdded {
			reply.Text = withoutAddedNulls(reply.Text, offer.portable)
		}
		return reply, err
	}
}

func (x *exchange) chat(ctx context.Context, o *offer) (answer, error) {
	model, err := x.chatModel()
	if err != nil {
		return answer{}, errorf(BadRequest, "%s cannot be used: %v", x.client.Name(), err)
	}
	cache := x.client.provider.name == providerAnthropic && !o.dropped[fieldCacheControl]
	content, err := model.GenerateContent(ctx, conversation(o.Request, o.instruction(), cache), callOptions(o.Request)...)
	if failed, ok := errors.AsType[*failure](x.err); ok && failed.err.Kind == CutOff {
		// OpenAI may answer 400 when thinking has used up the tokens.
		return answer{stopReason: "length", thought: true, usage: Usage{ModelCalls: 1}}, nil
	}
	if x.err != nil {
		return answer{}, x.err
	}
	got := x.response.answer()
	got.refusal = x.quote(got.refusal)
	empty := errors.Is(err, anthropic.ErrEmptyResponse) || x.response.Choices != nil && len(x.response.Choices) == 0
	switch {
	case x.response.Choices == nil && x.response.Content == nil, err != nil && !empty:
		return answer{}, x.foreign()
	case empty:
	case x.client.provider.name == providerAnthropic:
		got.text = joinChoices(content.Choices)
	default:
		got.text = content.Choices[0].Content
		if x.client.provider.name == providerOllama {
			return got, x.checkOllama(ctx, got)
		}
	}
	return got, nil
}

// conversation writes the request's messages, with the instruction after the last, where it leaves a cached prefix whole.
func conversation(req Request, instruction string, cache bool) []llms.MessageContent {
	// Providers refuse a blank message, and a conversation without one from the user.
	turns := slices.DeleteFunc(slices.Clone(req.Messages), func(m Message) bool { return strings.TrimSpace(m.Text) == "" })
	if len(turns) == 0 {
		turns, req.System = []Message{{Text: req.System}}, ""
	}
	if last := &turns[len(turns)-1]; instruction != "" && last.Role == Assistant {
		turns = append(turns, Message{Text: instruction})
	} else if instruction != "" {
		last.Text += "\n\n" + instruction
	}

	var messages []llms.MessageContent
	if strings.TrimSpace(req.System) != "" {
		messages = append(messages, llms.TextParts(llms.ChatMessageTypeSystem, req.System))
	}
	stable := len(messages) + len(req.Examples)
	for _, turn := range slices.Concat(req.Examples, turns) {
		role := llms.ChatMessageTypeHuman
		if turn.Role == Assistant {
			role = llms.ChatMessageTypeAI
		}
		messages = append(messages, llms.TextParts(role, turn.Text))
	}
	// All up to the mark is cached. The library cannot mark a turn of the model's.
	for _, last := range slices.Backward(messages[:stable]) {
		if cache && last.Role != llms.ChatMessageTypeAI {
			last.Parts[0] = llms.WithCacheControl(last.Parts[0], &llms.CacheControl{Type: "ephemeral"})
			break
		}
	}
	return messages
}

func callOptions(req Request) []llms.CallOption {
	var options []llms.CallOption
	if req.Temperature != nil {
		options = append(options, llms.WithTemperature(*req.Temperature))
	}
	if req.MaxTokens > 0 {
		options = append(options, llms.WithMaxTokens(req.MaxTokens))
	}
	if len(req.Stop) > 0 {
		options = append(options, llms.WithStopWords(req.Stop))
	}
	return options
}

// joinChoices reads an answer that langchaingo splits into one choice for each block of thinking or text.
func joinChoices(choices []*llms.ContentChoice) string {
	var text strings.Builder
	for _, choice := range choices {
		if choice != nil {
			text.WriteString(choice.Content)
		}
	}
	return text.String()
}

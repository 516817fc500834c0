package model

import (
	"encoding/json"
	"fmt"
	"io"
)

// An object is JSON that is only ever written.
type object map[string]any

func (o object) String() string {
	text, err := json.Marshal(o)
	if err != nil {
		panic(err)
	}
	return string(text)
}

// A stream writes server-sent events.
type stream struct{ w io.Writer }

func (s stream) data(data string) { fmt.Fprintf(s.w, "data: %s\n\n", data) }

func (s stream) event(kind string, fields object) {
	fields["type"] = kind
	fmt.Fprintf(s.w, "event: %s\n", kind)
	s.data(fields.String())
}

var chatUsage = object{"prompt_tokens": inputTokens, "completion_tokens": outputTokens, "total_tokens": inputTokens + outputTokens}

func wholeChat(a answer) object {
	choice := object{"index": 0, "message": object{"role": "assistant", "content": a.text}, "finish_reason": "stop"}
	return object{"id": a.id, "object": "chat.completion", "model": a.model, "choices": []object{choice}, "usage": chatUsage}
}

func streamChat(s stream, a answer) {
	delta, reason := object{"role": "assistant", "content": a.text}, "stop"
	if a.call != nil {
		function := object{"name": a.call.tool, "arguments": a.call.input}
		delta = object{"role": "assistant", "tool_calls": []object{{"index": 0, "id": a.id, "type": "function", "function": function}}}
		reason = "tool_calls"
	}
	chunk := object{"id": a.id, "object": "chat.completion.chunk", "model": a.model, "choices": []object{{"index": 0, "delta": delta}}}
	s.data(chunk.String())
	chunk["choices"] = []object{{"index": 0, "delta": object{}, "finish_reason": reason}}
	chunk["usage"] = chatUsage
	s.data(chunk.String())
	s.data("[DONE]")
}

func streamMessages(s stream, a answer) {
	block, delta, reason := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": a.text}, "end_turn"
	if a.call != nil {
		block = object{"type": "tool_use", "id": a.id, "name": a.call.tool, "input": object{}}
		delta, reason = object{"type": "input_json_delta", "partial_json": a.call.input}, "tool_use"
	}
	usage := object{"input_tokens": inputTokens, "output_tokens": outputTokens}
	s.event("message_start", object{"message": object{
		"id": "msg_" + a.id, "type": "message", "role": "assistant", "model": a.model, "content": []object{}, "usage": usage,
	}})
	s.event("content_block_start", object{"index": 0, "content_block": block})
	s.event("content_block_delta", object{"index": 0, "delta": delta})
	s.event("content_block_stop", object{"index": 0})
	s.event("message_delta", object{"delta": object{"stop_reason": reason}, "usage": usage})
	s.event("message_stop", object{})
}

func streamResponses(s stream, a answer) {
	s.event("response.created", object{"response": object{"id": "resp_" + a.id}})
	var item object
	switch {
	case a.call == nil:
		item = object{"type": "message", "id": "msg_" + a.id, "role": "assistant", "content": []object{}}
		s.event("response.output_item.added", object{"output_index": 0, "item": item})
		s.event("response.output_text.delta", object{"output_index": 0, "content_index": 0, "item_id": item["id"], "delta": a.text})
		item["content"] = []object{{"type": "output_text", "text": a.text}}
	case a.call.freeform:
		item = object{"type": "custom_tool_call", "call_id": a.id, "name": a.call.tool, "input": a.call.input}
	default:
		item = object{"type": "function_call", "id": "fc_" + a.id, "call_id": a.id, "name": a.call.tool, "arguments": ""}
		if a.call.namespace != "" {
			item["namespace"] = a.call.namespace
		}
		s.event("response.output_item.added", object{"output_index": 0, "item": item})
		item["arguments"] = a.call.input
		item["status"] = "completed"
	}
	s.event("response.output_item.done", object{"output_index": 0, "item": item})
	usage := object{"input_tokens": inputTokens, "output_tokens": outputTokens, "total_tokens": inputTokens + outputTokens}
	s.event("response.completed", object{"response": object{"id": "resp_" + a.id, "usage": usage}})
}

package fromproto

import (
	"errors"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/source"
)

// The fields of an Event, and of an EventAttribute.
const (
	eventType, eventAttribute    = 1, 2
	attributeKey, attributeValue = 1, 2
)

var errMalformedEvent = errors.New("an event is not well-formed protobuf")

// Event reads an Event of transaction tx, or of cosmos.NoTx, into a list.
func (d *Decoder) Event(list *cosmos.EventList, tx int32) {
	d.event(d.Bytes(), list, tx, spelling{asText: d.textAttributes})
}

// spelling is what a node's RPC makes of an event, and so what its rows must hold.
type spelling struct {
	asText bool   // each byte of an attribute that is not UTF-8 is U+FFFD
	mode   string // if set, the value of a last attribute "mode"
}

// isEarly reports whether one of a block's own events since CometBFT 0.38 came before the
// transactions, which its last "mode" attribute tells.
func (d *Decoder) isEarly(event []byte) (early bool) {
	d.Fail(eachAttribute(event, func(key, value []byte) {
		if string(key) == "mode" {
			early = string(value) == "BeginBlock"
		}
	}))
	return early
}

func (d *Decoder) event(event []byte, list *cosmos.EventList, tx int32, shown spelling) {
	index := list.Count
	list.Count++
	spelled, err := typeOf(event)
	d.Fail(err)
	name, wanted := d.batch.Filter.Match(asJSON(spelled))
	if !wanted || d.Err() != nil {
		return
	}
	// Tags and short lengths are ASCII, so one look at the whole event usually clears all its texts.
	mend := shown.asText && !utf8.Valid(event)
	kept := source.EventBytes
	add := func(key, value []byte) {
		if mend {
			key = asJSON(key)
			value = asJSON(value)
		}
		kept += cosmos.AttrBytes(key, value)
		d.batch.Arena.Add(key, value)
	}
	d.Fail(eachAttribute(event, add))
	if shown.mode != "" {
		add([]byte("mode"), []byte(shown.mode))
	}
	list.Kept = append(list.Kept, d.batch.Arena.Seal(name, index, tx))
	d.keep(kept)
}

// asJSON returns text as it comes out of Go's JSON encoder.
func asJSON(text []byte) []byte {
	if utf8.Valid(text) {
		return text
	}
	return []byte(string([]rune(string(text))))
}

// Events are most of what is decoded, so they are cut up in place rather than through the Scanner.

func typeOf(event []byte) (name []byte, err error) {
	for len(event) > 0 && err == nil {
		var field protowire.Number
		field, name, event, err = cutField(event)
		if field == eventType {
			return name, err
		}
	}
	return nil, err
}

func eachAttribute(event []byte, each func(key, value []byte)) error {
	for len(event) > 0 {
		if key, value, rest, ok := cutShortAttribute(event); ok {
			each(key, value)
			event = rest
			continue
		}
		field, attribute, rest, err := cutField(event)
		if err != nil {
			return err
		}
		event = rest
		if field != eventAttribute {
			continue
		}
		key, value, err := keyAndValue(attribute)
		if err != nil {
			return err
		}
		each(key, value)
	}
	return nil
}

// cutShortAttribute cuts an attribute off an event if it is spelled as nearly all are: a key, a
// value and perhaps the index flag, in under 128 bytes, so that each length is one byte.
func cutShortAttribute(event []byte) (key, value, rest []byte, ok bool) {
	const attributeTag, keyTag, valueTag, indexTag, oneByte = 0x12, 0x0a, 0x12, 0x18, 0x80
	if len(event) < 4 || event[0] != attributeTag || event[1] >= oneByte || event[2] != keyTag {
		return nil, nil, nil, false
	}
	end := 2 + int(event[1])
	keyEnd := 4 + int(event[3])
	if end > len(event) || keyEnd+2 > end || event[keyEnd] != valueTag {
		return nil, nil, nil, false
	}
	valueEnd := keyEnd + 2 + int(event[keyEnd+1])
	if valueEnd != end && (valueEnd+2 != end || event[valueEnd] != indexTag || event[valueEnd+1] >= oneByte) {
		return nil, nil, nil, false
	}
	return event[4:keyEnd], event[keyEnd+2 : valueEnd], event[end:], true
}

func keyAndValue(attribute []byte) (key, value []byte, err error) {
	for len(attribute) > 0 {
		field, content, rest, err := cutField(attribute)
		if err != nil {
			return nil, nil, err
		}
		attribute = rest
		switch field {
		case attributeKey:
			key = content
		case attributeValue:
			value = content
		}
	}
	return key, value, nil
}

// cutField cuts the first field off a message. Fields 1 and 2 must hold bytes, as they do in an
// event and in an attribute; the content of any other is not returned.
func cutField(message []byte) (field protowire.Number, content, rest []byte, err error) {
	field, wireType, tagSize := protowire.ConsumeTag(message)
	size := -1
	switch {
	case tagSize < 0:
	case field > 2:
		size = protowire.ConsumeFieldValue(field, wireType, message[tagSize:])
	case wireType == protowire.BytesType:
		content, size = protowire.ConsumeBytes(message[tagSize:])
	}
	if size < 0 {
		return 0, nil, nil, errMalformedEvent
	}
	return field, content, message[tagSize+size:], nil
}

package store

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"time"
)

// tallyKey is the quarter, the session, the model and the tool.
func tallyKey(at time.Time, session, model, tool string) []byte {
	return append(appendName(appendName(quarterKey(at), session), model), tool...)
}

func quarterKey(at time.Time) []byte {
	return numberKey(uint64(max(0, at.Truncate(quarter).Unix())))
}

// encodeTally gives a checksum that covers the key too, the workspace and the figures. JSON is too slow to read by the ten thousand.
func encodeTally(key []byte, workspace string, figures Figures) []byte {
	value := appendName(make([]byte, crc32.Size), workspace)
	for _, field := range figures.fields() {
		value = binary.AppendVarint(value, *field)
	}
	binary.BigEndian.PutUint32(value, tallySum(key, value))
	return value
}

func tallySum(key, value []byte) uint32 {
	return crc32.Update(crc32.ChecksumIEEE(key), crc32.IEEETable, value[crc32.Size:])
}

// names shares the strings that many tallies have in common.
type names map[string]string

func (n names) of(name []byte) string {
	shared, known := n[string(name)]
	if !known {
		shared = string(name)
		n[shared] = shared
	}
	return shared
}

func (n names) decodeTally(key, value []byte) (Tally, error) {
	if len(key) < numberSize || len(value) < crc32.Size || binary.BigEndian.Uint32(value) != tallySum(key, value) {
		return Tally{}, damage(errors.New("a row of its stats is damaged"))
	}
	session, rest := cutName(key[numberSize:])
	model, tool := cutName(rest)
	workspace, numbers := cutName(value[crc32.Size:])
	tally := Tally{
		Time:    time.Unix(int64(binary.BigEndian.Uint64(key)), 0),
		Session: n.of(session), Workspace: n.of(workspace), Model: n.of(model), Tool: n.of(tool),
	}
	for _, field := range tally.fields() {
		number, size := binary.Varint(numbers)
		*field, numbers = number, numbers[max(0, size):]
	}
	return tally, nil
}

func appendName(to []byte, name string) []byte {
	return append(binary.AppendUvarint(to, uint64(len(name))), name...)
}

// cutName undoes appendName, and gives nothing for what it did not write.
func cutName(data []byte) (name, rest []byte) {
	length, size := binary.Uvarint(data)
	if size <= 0 || length > uint64(len(data)-size) {
		return nil, nil
	}
	return data[size:][:length], data[size:][length:]
}

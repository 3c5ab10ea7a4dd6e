package stats

import (
	"encoding/binary"
	"hash/crc32"

	bolt "go.etcd.io/bbolt"

	"agent/reins/store/internal/database"
)

// UpgradeFormat1 turns the binary rows of store format 1 into records.
// Counting the journals again would give the same figures, but takes too long on a large store.
func UpgradeFormat1(tx *bolt.Tx) error {
	bucket := tx.Bucket(RecordsBucket)
	var rows []Row
	for key, value := range database.Forward(bucket, nil) {
		more, err := decodeFormat1(key, value)
		if err != nil {
			return err
		}
		rows = append(rows, more...)
	}
	if err := tx.DeleteBucket(RecordsBucket); err != nil {
		return err
	}
	bucket, err := tx.CreateBucket(RecordsBucket)
	if err != nil {
		return err
	}
	return addRows(bucket, rows)
}

// decodeFormat1 reads one row. Its key is the quarter, the session, the model and the tool.
// Its value is a checksum that covers the key too, the workspace, and a varint for each figure.
func decodeFormat1(key, value []byte) ([]Row, error) {
	if len(key) < database.NumberSize || len(value) < crc32.Size ||
		binary.BigEndian.Uint32(value) != crc32.Update(crc32.ChecksumIEEE(key), crc32.IEEETable, value[crc32.Size:]) {
		return nil, database.Damaged(errBadRecord)
	}
	session, rest := cutString(key[database.NumberSize:])
	model, tool := cutString(rest)
	workspace, numbers := cutString(value[crc32.Size:])
	row := Row{Time: quarterOf(key), Session: session, Workspace: workspace, Model: model, Tool: string(tool)}
	for _, field := range row.fields() {
		number, size := binary.Varint(numbers)
		*field, numbers = number, numbers[max(0, size):]
	}
	return []Row{row}, nil
}

// cutString reads a string that follows its length.
func cutString(data []byte) (text string, rest []byte) {
	length, size := binary.Uvarint(data)
	if size <= 0 || length > uint64(len(data)-size) {
		return "", nil
	}
	return string(data[size:][:length]), data[size:][length:]
}

package relaypayment

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"strconv"
)

// parseScore reads a decimal or a fraction a/b, for narrowing to a real.
// A number too large for a float64 is infinite.
func parseScore(value []byte) (float64, bool) {
	if score, ok := parseSDKDecimal(value); ok {
		return score, true
	}
	above, below, isFraction := bytes.Cut(value, []byte("/"))
	score, ok := parseDecimal(above)
	if !isFraction {
		return score, ok
	}
	divisor, divisorOK := parseDecimal(below)
	score /= divisor
	return score, ok && divisorOK && divisor != 0 && !math.IsNaN(score)
}

func parseDecimal(value []byte) (float64, bool) {
	x, err := strconv.ParseFloat(string(value), 64)
	// ParseFloat also accepts the words NaN and Inf.
	return x, errors.Is(err, strconv.ErrRange) || err == nil && !math.IsNaN(x) && !math.IsInf(x, 0)
}

// parseSDKDecimal reads the form that nearly every score has, a few digits and 18 decimals,
// several times as fast as ParseFloat. Its result may be a few units off in the last place of
// a float64, so it declines where that could change the real that it is narrowed to.
func parseSDKDecimal(value []byte) (float64, bool) {
	point := len(value) - 19
	if point < 1 || point > 9 || value[point] != '.' {
		return 0, false
	}
	var whole uint64
	for _, digit := range value[:point] {
		if digit-'0' > 9 {
			return 0, false
		}
		whole = whole*10 + uint64(digit-'0')
	}
	high, highOK := eightDigits(value[point+1:])
	middle, middleOK := eightDigits(value[point+9:])
	low, lowOK := eightDigits(value[point+11:]) // overlaps, for the last two
	score := float64(whole) + float64(high*1e10+middle*100+low%100)/1e18

	const dropped, slack = 29, 8 // the bits that a real lacks; units of the last of them
	fromTie := int64(math.Float64bits(score)&(1<<dropped-1)) - 1<<(dropped-1)
	return score, highOK && middleOK && lowOK && (fromTie > slack || fromTie < -slack)
}

// eightDigits reads eight digits at once, by joining neighbours into pairs, fours and eights.
func eightDigits(b []byte) (uint64, bool) {
	w := binary.LittleEndian.Uint64(b) ^ 0x3030303030303030
	ok := (w|(w+0x0606060606060606))&0xF0F0F0F0F0F0F0F0 == 0
	w = (w*10 + w>>8) & 0x00FF00FF00FF00FF
	w = (w*100 + w>>16) & 0x0000FFFF0000FFFF
	return (w*10000 + w>>32) & 0xFFFFFFFF, ok
}

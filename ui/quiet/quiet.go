// Package quiet keeps Bubble Tea from querying the terminal at start-up.
//
// Bubble Tea's init asks for the background colour, which stalls every command
// for five seconds on a terminal that does not answer, and swallows typed keys.
// An answer given beforehand prevents the question. Go initialises this package
// first because its import path sorts before Bubble Tea's and it imports
// nothing but Lip Gloss; both must stay so.
package quiet

import "github.com/charmbracelet/lipgloss"

// The value is never used: the theme has no adaptive colours.
func init() { lipgloss.SetHasDarkBackground(true) }

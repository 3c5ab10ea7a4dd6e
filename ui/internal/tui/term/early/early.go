// Package early stops Bubble Tea from querying the terminal before main, which costs 5 s if it does not answer.
//
// Go initialises packages in the order of their paths, each once its imports are ready. So this one must import
// nothing but lipgloss, and the module's path must sort before github.com/charmbracelet.
package early

import "github.com/charmbracelet/lipgloss"

func init() { lipgloss.SetHasDarkBackground(true) }

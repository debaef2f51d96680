# The README's picture. Record it with docs/record-demo.sh.
Output frames/

Set Shell bash
Set FontFamily "DejaVu Sans Mono"
Set FontSize 14
Set LineHeight 1.0
Set LetterSpacing 0
Set Width 1010
Set Height 580
Set Padding 12
Set Framerate 4
Set TypingSpeed 60ms
Set Theme { "background": "#1b1d26", "foreground": "#e2e4ec" }

Hide
Type@1ms "fleettop demo"
Enter
Wait+Screen@60s /Running \S+ [5-6]\d/
Sleep 500ms
Show
Sleep 3s

# Who waits for you.
Type "I"
Sleep 2.5s
Type "I"
Sleep 1.5s
Hide
Type "1/research providers"
Enter
Escape
Sleep 500ms
Show
Sleep 1.5s

# What is wrong.
Type "w"
Sleep 2.5s
Escape
Sleep 300ms

# Two keys end it.
Type "x"
Sleep 2.5s
Type "y"
Wait+Screen@60s /All \d+ stopped/
Sleep 2s

# Where the money went.
Type "3"
Sleep 2.5s

# A sweep.
Type "2s"
Type "packages/*"
Tab
Type@25ms "Count uses of legacyClient() in {item}"
Tab 3
Space
Sleep 1.5s
Enter
Sleep 1s
Type "y"
Wait+Screen@120s /Report .*REPORT/
Sleep 2.5s

Hide
Type "q"
Sleep 2s

# SPDX-License-Identifier: GPL-2.0
#
# Turn the output of run-each into one KTAP document, with each program's own
# results nested in it. "@@ job NAME" and "@@ done STATUS" may frame the runs of
# one boot. A skip fails, and so does a program that stops short of its plan.

function result(good, name) {
	printf "%s %d %s\n", good ? "ok" : "not ok", ++results, name
	if (!good)
		failures = failures "# failed: " name "\n"
	fflush()
}

function end_test(status, seconds,    why) {
	if (status == 124)
		why = "timed out"
	else if (status == "")
		why = "never ended"
	else if (!bad && status != 0)
		why = "exit status " status
	else if (planned != good + bad || !planned)
		why = "planned " planned + 0 " results and gave " good + bad
	passed += good
	failed += bad + (why != "")
	if (why)
		print "  # " why
	else
		print "  # " seconds " s"
	result(!bad && !why, test job)
	test = ""
}

BEGIN { print "KTAP version 1" }

/^@@ job / { job = " [" substr($0, 8) "]"; next }
/^@@ begin / { test = $3; good = bad = planned = 0; next }
/^@@ end / { end_test($3, $4); next }
/^@@ done / {
	if (test)
		end_test("")
	if ($3 != 0) {
		failed++
		result(0, "the board, with status " $3 job)
	}
	job = ""
	next
}

/^$/ { next }
!test { print "# " $0; next }
/^1\.\.[0-9]+/ { planned = substr($1, 4) + 0 }
/^not ok / || /^ok .*# *(SKIP|skip)/ { bad++; print "  " $0; next }
/^ok / { good++ }
/^(ok |#|K?TAP version|1\.\.| )/ { print "  " $0; next }
{ print "  # " $0 }

END {
	if (test)
		end_test("")
	print "1.." results + 0
	printf "%s%d passed, %d failed\n", failures, passed, failed
	exit failed || !passed
}

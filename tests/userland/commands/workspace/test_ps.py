async def test_listing_finding_and_signalling(sh):
    result = await sh(
        """sleep 100 & pid=$!; sleep 0.01
        ps -o args= -p $pid; ps aux | grep -c ' sleep 100$'; [ "$(pgrep -x sleep)" = $pid ] && echo found
        kill -STOP $pid; ps -o stat= $pid; pkill -9 -x sleep; wait $pid; echo $?; ps -p $pid >/dev/null; echo $?"""
    )
    assert result.out == "sleep 100\n1\nfound\nT\n137\n1\n"

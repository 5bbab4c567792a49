tbench(1)

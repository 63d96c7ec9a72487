drawVerdict();
drawFindings();
drawTimeline();
drawMap();
setUpSearch();

drawVerdict();
drawFindingsSection();
drawTimeline();
drawMap();
showAddress();
addEventListener("hashchange", showAddress);
setUpSearch();
setUpKeys();
setUpPrint();

struct Record { int id; double value; int group; };  // reorder-fields Record 8
int group_of(const Record* record) { return record->group; }

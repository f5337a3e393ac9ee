struct Record { int id; double value; int group; };  // stops Record: defines it a second time
int group_of(const Record* record);
int main() { return group_of(new Record()); }

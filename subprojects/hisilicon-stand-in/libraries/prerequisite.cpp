// Built once for each library that libmpi needs. Only their presence matters.

extern "C" const int MARK = 1;

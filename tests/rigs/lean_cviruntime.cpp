// A libcviruntime that answers as a board's does to a model which needs a part that was left out.

#define ANSWER(function, status)                                                                   \
    extern "C" unsigned function() {                                                               \
        return status;                                                                             \
    }

ANSWER(CVI_NN_RegisterModel, 0xC0778008)
ANSWER(CVI_NN_CloneModel, 0)
ANSWER(CVI_NN_CleanupModel, 0)
ANSWER(CVI_NN_SetConfig, 0)
ANSWER(CVI_NN_GetInputOutputTensors, 0)
ANSWER(CVI_NN_Forward, 0)
ANSWER(CVI_RT_MemAlloc, 0)
ANSWER(CVI_RT_MemFree, 0)
ANSWER(CVI_RT_Global_SetMemAllocCallback, 0)

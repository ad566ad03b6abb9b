import { HelperThread } from "../exec/scheduler/helper.ts";
import { serve } from "../io/threads.ts";

serve(new HelperThread());
